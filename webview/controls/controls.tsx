/** The only importer of the UI toolkit, which is retired: replacing it means changing this file alone. */
import '@vscode/codicons/dist/codicon.css';
import {
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeCheckbox,
  vsCodeTextField,
  type Checkbox as CheckboxElement,
  type TextField as TextFieldElement,
} from '@vscode/webview-ui-toolkit';
import { h, type ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeCheckbox(), vsCodeTextField());

interface Clickable {
  onClick: () => void;
  title?: string;
  disabled?: boolean;
  children?: ComponentChildren;
}

export function Button({ primary, children, disabled = false, onClick, title }: Clickable & { primary?: boolean }) {
  const appearance = primary ? 'primary' : 'secondary';
  return h('vscode-button', { appearance, disabled, title, onClick: () => disabled || onClick() }, children);
}

export function LinkButton(props: Clickable) {
  return <button type="button" class="link" {...props} />;
}

export function Icon({ name, spin }: { name: string; spin?: boolean }) {
  return <span class={`codicon codicon-${name}${spin ? ' codicon-modifier-spin' : ''}`} aria-hidden />;
}

export function IconButton({ icon, title, ...rest }: Clickable & { icon: string; title: string }) {
  return (
    <button type="button" class="icon-button" title={title} aria-label={title} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

interface CheckboxProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
  disabled?: boolean;
  /** Whether the label is for screen readers only. */
  bare?: boolean;
  skipsTab?: boolean;
}

/** Shows `checked` and nothing else: a click asks for a change, and the box follows when the change has been made. */
export function Checkbox({ label, checked, onChange, disabled = false, bare, skipsTab }: CheckboxProps) {
  const element = useRef<CheckboxElement>(null);
  // The toolkit copies its text to `aria-label` only once.
  useLayoutEffect(() => element.current?.setAttribute('aria-label', label), [label]);
  // The toolkit makes it a tab stop, a frame after it is drawn or enabled.
  useEffect(() => {
    if (skipsTab && !disabled) element.current?.setAttribute('tabindex', '-1');
  }, [skipsTab, disabled]);
  const changed = () => {
    if (!element.current || element.current.checked === checked) return;
    element.current.checked = checked;
    onChange(!checked);
  };
  const props = { ref: element, checked, disabled, class: bare ? 'bare' : undefined, onChange: changed };
  return h('vscode-checkbox', props, label);
}

interface TextFieldProps {
  label: string;
  value: string;
  onInput: (value: string) => void;
  onEnter?: (backwards: boolean) => void;
}

export function TextField({ label, value, onInput, onEnter }: TextFieldProps) {
  const props = {
    value,
    placeholder: label,
    onInput: (event: Event) => onInput((event.currentTarget as TextFieldElement).value),
    onKeyDown: (event: KeyboardEvent) => event.key === 'Enter' && onEnter?.(event.shiftKey),
  };
  return h('vscode-text-field', props, label);
}

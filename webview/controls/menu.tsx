import { useId, useRef, useState } from 'preact/hooks';
import { Icon } from './controls';

export interface MenuItem {
  readonly label: string;
  readonly title?: string;
  readonly disabled?: boolean;
  readonly onClick: () => void;
}

interface Props {
  label: string;
  items: readonly MenuItem[];
  /** With one, the button shows this icon in place of its label. */
  icon?: string;
}

const margin = 4;

/** The browser closes a popover on Escape or a click elsewhere, and gives the focus back to its button. */
export function Menu({ label, items, icon }: Props) {
  const id = useId();
  const opener = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const [isOpen, setIsOpen] = useState(false);
  const enabledItems = () => [...(list.current?.querySelectorAll<HTMLElement>('button:enabled') ?? [])];

  /** Our menus are near the bottom of their page, so one opens upwards where it has the room. */
  function open(event: MouseEvent): void {
    if (!opener.current || !list.current || list.current.matches(':popover-open')) return;
    event.preventDefault();
    list.current.showPopover();
    const button = opener.current.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height, style } = list.current;
    const top = button.top > height + margin ? button.top - height - margin : button.bottom + margin;
    style.top = `${Math.max(0, Math.min(top, innerHeight - height))}px`;
    style.left = `${Math.max(0, Math.min(button.left, innerWidth - width - margin))}px`;
    enabledItems()[0]?.focus();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Tab') return list.current?.hidePopover();
    const all = enabledItems();
    const at = all.indexOf(document.activeElement as HTMLElement);
    const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    all.at(next % all.length)?.focus();
  }

  if (!items.length) return null;
  return (
    <>
      <button
        ref={opener}
        type="button"
        class={icon ? 'icon-button' : 'menu-button'}
        title={icon && label}
        aria-label={label}
        aria-haspopup="menu"
        aria-expanded={isOpen}
        popovertarget={id}
        onClick={open}
      >
        {!icon && label}
        <Icon name={icon ?? 'chevron-down'} />
      </button>
      <div
        ref={list}
        id={id}
        popover="auto"
        class="menu"
        role="menu"
        aria-label={label}
        onToggle={({ newState }) => setIsOpen(newState === 'open')}
        onKeyDown={onKeyDown}
      >
        {items.map(({ label: words, title, disabled, onClick }) => (
          <button
            key={words}
            type="button"
            role="menuitem"
            tabIndex={-1}
            title={title}
            disabled={disabled}
            onClick={() => {
              list.current?.hidePopover();
              onClick();
            }}
          >
            {words}
          </button>
        ))}
      </div>
    </>
  );
}

import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { PartRow } from '../../../src/views/screens/inspector';
import { Button } from '../../controls/controls';
import { post } from '../../shared/host';
import { focusSelection } from '../focus';
import { useText } from '../text-view';

export const editPart = (target: string, text: string | undefined) =>
  post({ type: 'choose', choice: { kind: 'edit', target, text } });

export function PartEditor({ part, onDone }: { part: PartRow; onDone: () => void }) {
  const original = useText({ target: { kind: 'editable', key: part.key }, page: 0 }, '')?.pieces[0];
  const [typed, setTyped] = useState<string>();
  // The focus also leaves when the editor is removed.
  const closed = useRef(false);
  const field = useRef<HTMLTextAreaElement>(null);
  const isLoaded = original !== undefined;
  useLayoutEffect(() => {
    field.current?.setSelectionRange(0, 0);
    field.current?.focus();
  }, [isLoaded]);
  // A small page hides the rows until the editor has gone, so only then can one take the focus.
  const returnsFocus = useRef(false);
  useLayoutEffect(() => () => queueMicrotask(() => returnsFocus.current && focusSelection()), []);
  if (!isLoaded) return null;

  function close({ applies }: { applies: boolean }): void {
    if (applies && !closed.current && typed !== undefined && typed !== original) editPart(part.key, typed);
    closed.current = true;
    onDone();
  }
  function finish(how: { applies: boolean }): void {
    returnsFocus.current = true;
    close(how);
  }
  // Leaving the editor applies it, so that neither Send nor another tab can pass over what is on the screen.
  const onFocusOut = ({ currentTarget, relatedTarget }: FocusEvent) => {
    if (typed !== undefined && !(currentTarget as Element).contains(relatedTarget as Node | null))
      close({ applies: true });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const applies = event.key === 'Enter' && (event.ctrlKey || event.metaKey);
    // While an input method composes a character, Escape belongs to that.
    if (event.isComposing || (!applies && event.key !== 'Escape')) return;
    event.preventDefault();
    event.stopPropagation();
    finish({ applies });
  };
  return (
    <div class="editor" onFocusOut={onFocusOut} onKeyDown={onKeyDown}>
      <textarea
        ref={field}
        class="mono"
        aria-label={`Text of ${part.label}`}
        spellcheck={false}
        value={typed ?? original}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <div class="line wrap">
        <Button primary title="Ctrl+Enter or ⌘Enter" onClick={() => finish({ applies: true })}>
          Apply
        </Button>
        <Button title="Escape" onClick={() => finish({ applies: false })}>
          Cancel
        </Button>
        <span class="muted">
          {part.tool
            ? 'This is the tool’s description, for this chat only.'
            : 'For this chat only. No file is changed.'}
        </span>
      </div>
    </div>
  );
}

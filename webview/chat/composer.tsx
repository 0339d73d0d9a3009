import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { compact, figure } from '../../src/shared/numbers';
import type { ChatView } from '../../src/views/screens/chat';
import { Icon, IconButton, LinkButton } from '../controls/controls';
import { Menu } from '../controls/menu';
import { act, decide, post, stop } from '../shared/host';
import { LayerBar } from '../shared/layer-bar';
import { Picker } from '../shared/picker';
import { Chips, FoundChip, shortName } from './chips';
import { useMentions } from './mentions';
import type { MessageText } from './message-text';
import { attachPastedImages } from './pasted-images';

export function Composer({ view, message }: { view: ChatView; message: MessageText }) {
  const { text, onTyped, submission } = message;
  const { phase, chips, offer } = view;
  const input = useRef<HTMLTextAreaElement>(null);
  const [cursor, setCursor] = useState(0);
  const canSubmit = (phase === 'idle' || phase === 'held') && (text.trim() !== '' || chips.length > 0);

  function type(element: HTMLTextAreaElement): void {
    onTyped(element.value);
    setCursor(element.selectionStart);
  }

  const query =
    /^\/\S*$/.exec(text.slice(0, cursor))?.[0] ??
    /(?:^|\s)(@\S*)$/.exec(text.slice(Math.max(0, cursor - 200), cursor))?.[1];
  const mentions = useMentions(query, ({ label, kind }) => {
    if (!input.current || query === undefined) return;
    input.current.setRangeText(`${kind === 'prompt' ? '/' : ''}${label} `, cursor - query.length, cursor, 'end');
    type(input.current);
    if (kind !== 'prompt') post({ type: 'attach', mention: label });
  });

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing || event.altKey || event.shiftKey) return;
    if (mentions.takeKey(event.key)) event.preventDefault();
    else if (event.key === 'Enter') {
      event.preventDefault();
      if (canSubmit) post(submission());
    }
  }

  // The message box is the keyboard's home: when the view is revealed, and when a hold's buttons have gone.
  useLayoutEffect(() => {
    const focus = () => document.activeElement === document.body && input.current?.focus({ preventScroll: true });
    if (document.hasFocus()) focus();
    window.addEventListener('focus', focus);
    return () => window.removeEventListener('focus', focus);
  }, [view.decision?.held]);

  const options = [
    { label: `When to hold: ${view.hold}`, onClick: () => act('pickHold') },
    { label: `Tools: ${view.toolMode}`, onClick: () => act('pickToolMode') },
    { label: `Sources: ${view.sources}`, onClick: () => act('pickSources') },
  ];
  return (
    <div class="composer">
      {mentions.list}
      {view.rewriting && (
        <div class="line">
          <span class="muted grow">Editing an earlier message</span>
          <LinkButton onClick={() => act('cancelRewrite')}>Cancel</LinkButton>
        </div>
      )}
      <Chips chips={chips} removable>
        {view.found && <FoundChip found={view.found} />}
        {offer && (
          <button type="button" class="chip offer" title={`Attach ${offer}`} onClick={() => act('attachActive')}>
            <Icon name="add" />
            <span class="clip">{shortName(offer)}</span>
          </button>
        )}
      </Chips>
      <textarea
        ref={input}
        value={text}
        aria-label="Message"
        aria-controls={mentions.activeId && 'mentions'}
        aria-activedescendant={mentions.activeId}
        placeholder={phase === 'held' ? 'Add a note to this round' : 'Ask. Type @ to attach, / for a prompt'}
        onInput={(event) => type(event.currentTarget)}
        onKeyUp={(event) => setCursor(event.currentTarget.selectionStart)}
        onClick={(event) => setCursor(event.currentTarget.selectionStart)}
        onKeyDown={onKeyDown}
        onPaste={attachPastedImages}
      />
      {phase === 'held' && canSubmit && <span class="muted">Not in the held round yet. Enter adds it.</span>}
      <div class="line options">
        <Picker label={view.model ?? 'Set up a model'} title="Choose the model" onClick={() => act('pickModel')} />
        <Menu label="Options of the chat" icon="settings" items={options} />
      </div>
      <div class="line">
        <Meter meter={view.meter} />
        {phase === 'idle' || phase === 'held' ? (
          <IconButton
            icon={phase === 'held' ? 'note' : 'send'}
            title={phase === 'held' ? 'Add the note' : 'Ask'}
            disabled={!canSubmit}
            onClick={() => decide(submission())}
          />
        ) : (
          <IconButton icon="debug-stop" title="Stop" onClick={stop} />
        )}
      </div>
    </div>
  );
}

function Meter({ meter }: Pick<ChatView, 'meter'>) {
  if (!meter) return <span class="muted grow">Counting…</span>;
  const { tokens, accuracy, layers, window } = meter;
  const title = `${figure(tokens)} tokens (${accuracy})${window.size ? ` of ${figure(window.size)}` : ''}. Click to inspect.`;
  return (
    <button type="button" class="line meter grow muted" title={title} onClick={() => act('inspect')}>
      <LayerBar layers={layers} />
      <span class="number">{compact(tokens)} tokens</span>
    </button>
  );
}

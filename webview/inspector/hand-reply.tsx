import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { HandReply } from '../../src/chat/by-hand';
import type { Decision } from '../../src/views/screens/common';
import type { ToolsView } from '../../src/views/screens/inspector';
import { Button, IconButton } from '../controls/controls';
import { decide, post } from '../shared/host';
import { focusSelection } from './focus';

interface Props {
  decision: Decision;
  callable: ToolsView['callable'];
  onClose: () => void;
}

/** The user plays the model: some text, some tool calls, or both. The host keeps it as it is typed. */
export function HandReplyForm({ decision, callable, onClose }: Props) {
  const [{ text, calls }, setReply] = useState<HandReply>(decision.handReply ?? { text: '', calls: [] });
  const write = (reply: HandReply) => {
    setReply(reply);
    post({ type: 'writeReply', reply });
  };
  const setCalls = (changed: HandReply['calls']) => write({ text, calls: changed });
  const addCall = (select: HTMLSelectElement) => {
    const tool = callable.find(({ name }) => name === select.value);
    if (tool) setCalls([...calls, { name: tool.name, arguments: tool.example }]);
    select.value = '';
  };
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  const close = () => {
    focusSelection();
    onClose();
  };
  const reply = () =>
    decide({ type: 'send', approval: decision.approval, skipApproval: false, handReply: { text, calls } });
  return (
    <footer
      class="hand-reply"
      aria-label="Your reply as the model"
      onKeyDown={({ key, isComposing }) => key === 'Escape' && !isComposing && close()}
    >
      <textarea
        ref={field}
        class="field"
        aria-label="What the model says"
        placeholder="What the model says. Nothing is sent."
        value={text}
        onInput={(event) => write({ text: event.currentTarget.value, calls })}
      />
      {calls.map((call, index) => (
        <div key={index} class="line">
          <b class="mono">{call.name}</b>
          <textarea
            class="field mono grow"
            aria-label={`Arguments of ${call.name}`}
            spellcheck={false}
            value={call.arguments}
            onInput={(event) => setCalls(calls.with(index, { ...call, arguments: event.currentTarget.value }))}
          />
          <IconButton
            icon="close"
            title={`Remove the call of ${call.name}`}
            onClick={() => setCalls(calls.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div class="line wrap">
        <Button primary disabled={!text.trim() && !calls.length} onClick={reply}>
          Reply
        </Button>
        <select
          class="field"
          aria-label="Add a tool call"
          disabled={!callable.length}
          onChange={(event) => addCall(event.currentTarget)}
        >
          <option value="">Add a tool call…</option>
          {callable.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <Button title="What you have written is kept" onClick={close}>
          Cancel
        </Button>
      </div>
    </footer>
  );
}

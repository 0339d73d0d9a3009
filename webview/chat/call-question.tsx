import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { CallAnswer } from '../../src/chat/calls/call-gate';
import type { ChatView } from '../../src/views/screens/chat';
import { Button, LinkButton } from '../controls/controls';
import { Menu } from '../controls/menu';
import { act, decide } from '../shared/host';

const forms = {
  result: { label: 'The result that the model gets', button: 'Return it' },
  deny: { label: 'Why not? The model reads this', button: 'Deny' },
};

export function CallQuestion({ question }: { question: NonNullable<ChatView['question']> }) {
  const { id, title, subject, scope, runnable, hasChange } = question;
  const [form, setForm] = useState<keyof typeof forms | undefined>(runnable ? undefined : 'result');
  const [typed, setTyped] = useState('');
  const input = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (runnable) input.current?.focus();
  }, [form]);
  const answer = (given: CallAnswer) => decide({ type: 'answerCall', question: id, answer: given });
  const allowForChat = {
    label: scope === 'write' ? 'Allow writes in this chat' : 'Allow for this chat',
    title: scope === 'write' ? 'Allows every write, except to settings files' : `Allows ${scope}`,
    onClick: () => answer({ kind: 'allow', forChat: true }),
  };
  const typeResult = { label: 'Type the result…', onClick: () => setForm('result') };
  return (
    <section class="hold" aria-label="Tool call">
      <h2 aria-live="polite">{title}</h2>
      <pre class="subject">{subject}</pre>
      {hasChange && <LinkButton onClick={() => act('showChange')}>Show the diff</LinkButton>}
      {form ? (
        <>
          <textarea
            ref={input}
            class="field"
            aria-label={forms[form].label}
            placeholder={forms[form].label}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          <div class="line wrap">
            <Button
              primary
              onClick={() => answer(form === 'deny' ? { kind: form, reason: typed } : { kind: form, text: typed })}
            >
              {forms[form].button}
            </Button>
            {runnable || form === 'deny' ? (
              <Button onClick={() => setForm(runnable ? undefined : 'result')}>Back</Button>
            ) : (
              <Button onClick={() => setForm('deny')}>Deny…</Button>
            )}
          </div>
        </>
      ) : (
        <div class="line wrap">
          <Button primary onClick={() => answer({ kind: 'allow', forChat: false })}>
            Allow once
          </Button>
          <Button onClick={() => setForm('deny')}>Deny…</Button>
          <Menu label="More" items={scope ? [allowForChat, typeResult] : [typeResult]} />
        </div>
      )}
    </section>
  );
}

import type { Decision } from '../../src/views/screens/common';
import { Button } from '../controls/controls';
import { Menu, type MenuItem } from '../controls/menu';
import { act, decide, stop } from './host';

const sendKey = navigator.userAgent.includes('Mac') ? '⌥⌘Enter' : 'Ctrl+Alt+Enter';

interface Props {
  decision: Decision;
  onAnswerByHand: () => void;
  onSent?: () => void;
}

/** Send, one way to say no, and the rest in a menu. Each names the request that was on the screen when it was drawn. */
export function DecisionButtons({ decision, onAnswerByHand, onSent }: Props) {
  const { approval, canSend, held, side, captured, canAnswerByHand, handReply } = decision;
  const send = (skipApproval: boolean, hold?: 'every' | 'finding') => () => {
    decide({ type: 'send', approval, skipApproval, hold });
    onSent?.();
  };
  const sendings: MenuItem[] = [
    { label: 'Send, and hold the next round', onClick: send(false, 'every') },
    { label: 'Send, and hold only on a finding', onClick: send(false, 'finding') },
    { label: 'Send, and run to the end', title: 'Until the model answers, only an error holds', onClick: send(true) },
  ];
  const more: MenuItem[] = sendings.map((item) => ({ ...item, disabled: !canSend }));
  if (held) more.push({ label: 'Add a note…', onClick: () => act('addNote') });
  if (canAnswerByHand)
    more.push({ label: handReply ? 'Go on with your reply' : 'Answer it myself', onClick: onAnswerByHand });
  return (
    <>
      <Button primary disabled={!canSend} title={held ? sendKey : undefined} onClick={send(false)}>
        Send
      </Button>
      {held && <DeclineButton decision={decision} />}
      {!side && !captured && <Menu label="More" items={more} />}
    </>
  );
}

function DeclineButton({ decision: { approval, side, captured } }: { decision: Decision }) {
  if (side) return <Button onClick={() => decide({ type: 'action', action: 'cancelSide' })}>{side.cancel}</Button>;
  if (!captured) return <Button onClick={stop}>Stop</Button>;
  return (
    <Button title="Send nothing, and tell the agent so" onClick={() => decide({ type: 'refuse', approval })}>
      Refuse
    </Button>
  );
}

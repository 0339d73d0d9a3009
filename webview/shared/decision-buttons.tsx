import type { Decision } from '../../src/protocol';
import { Button } from '../controls/controls';
import { act, post } from './host';

const sendKey = navigator.userAgent.includes('Mac') ? '⌥⌘Enter' : 'Ctrl+Alt+Enter';

/** Each button names the request that was on the screen when it was drawn. */
export function SendButtons({
  decision: { approval, canSend, held, side },
  label,
}: {
  decision: Decision;
  label: string;
}) {
  const send = (toTheEnd: boolean) => () => post({ type: 'send', approval, toTheEnd });
  return (
    <>
      <Button primary disabled={!canSend} title={held ? sendKey : undefined} onClick={send(false)}>
        {side?.send ?? label}
      </Button>
      {side ? (
        <Button onClick={() => act('cancelSide')}>{side.cancel}</Button>
      ) : (
        <Button
          disabled={!canSend}
          title="Send this round and the following ones, until the model answers"
          onClick={send(true)}
        >
          Run to the end
        </Button>
      )}
    </>
  );
}

import type { Decision } from '../../src/views/screens/common';
import { Button } from '../controls/controls';
import { decide } from './host';

const sendKey = navigator.userAgent.includes('Mac') ? '⌥⌘Enter' : 'Ctrl+Alt+Enter';

/** Each button names the request that was on the screen when it was drawn. The first goes on as the hold setting says. */
export function SendButtons({ decision, brief }: { decision: Decision; brief?: boolean }) {
  const { approval, canSend, held, side, untilFinding } = decision;
  const send = (skipApproval: boolean, hold?: 'every' | 'finding') => () =>
    decide({ type: 'send', approval, skipApproval, hold });
  const thisRound = 'Send this round';
  const untilNext = 'Run until a finding';
  return (
    <>
      <Button primary disabled={!canSend} title={held ? sendKey : undefined} onClick={send(false)}>
        {side?.send ?? (brief ? 'Send' : untilFinding ? untilNext : thisRound)}
      </Button>
      {!side && !brief && (
        <Button disabled={!canSend} onClick={send(false, untilFinding ? 'every' : 'finding')}>
          {untilFinding ? thisRound : untilNext}
        </Button>
      )}
      {side ? (
        <Button onClick={() => decide({ type: 'action', action: 'cancelSide' })}>{side.cancel}</Button>
      ) : (
        <Button
          disabled={!canSend}
          title="Go on until the model answers, holding only for an error"
          onClick={send(true)}
        >
          Run to the end
        </Button>
      )}
    </>
  );
}

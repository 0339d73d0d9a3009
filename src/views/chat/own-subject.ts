/** The inspector's subject for our own chat. */
import { messageKey } from '../../chat/prompt/conversation';
import type { Session } from '../../chat/session';
import { canCountWithProvider } from '../../chat/side/provider-count';
import type { SideRequest } from '../../chat/side/side-requests';
import { assumedModel } from '../../formats/presets';
import { moneyOf } from '../../inspection/cost';
import { approvalOf } from '../../request/request';
import { roundsOf, type Round } from '../../rounds/transcript';
import { holdTitles } from '../hold-notices';
import { earlierRound } from '../inspector/sent-rounds';
import type { Subject, Unsent } from '../inspector/subject';
import type { Notice } from '../screens/common';
import { decisionOf, faultNotices, liveNotices, sideWords } from './notices';
import { reviewView } from './review-view';
import { toolsView } from './tools-view';

const callWaiting: Notice = {
  severity: 'warning',
  message: 'A tool call is waiting for you.',
  fix: { label: 'Open the chat', action: 'openChat' },
};

export function ownSubject(session: Session): Subject {
  const { live, side, gate, environment } = session;
  const { kind: phase } = session.runner.phase;
  const rounds = roundsOf(session.chat.transcript);
  const last = rounds.at(-1);
  const isBusy = phase === 'replying' || phase === 'tools';
  return {
    open: session,
    hold: { label: holdTitles[environment.preferences().hold], action: 'pickHold' },
    notices: [...faultNotices(session), ...(gate.question ? [callWaiting] : [])],
    running: phase !== 'idle',
    replying: new Set(phase === 'replying' && last ? [last.id] : []),
    unsent: async () => {
      if (side.hold) return heldSideRequest(session, side.hold.offered);
      return isBusy ? undefined : nextRequest(session, rounds);
    },
    extras: async (round) => ({
      // Rules and servers matter most while the calls of the last round are being decided.
      tools:
        live && (!round || (isBusy && round.id === last?.id))
          ? await toolsView(live, rounds, environment.analyst)
          : undefined,
      review: round || side.hold ? undefined : await reviewView(session),
    }),
  };
}

async function nextRequest(session: Session, rounds: readonly Round[]): Promise<Unsent> {
  const { live, side, chat, composer } = session;
  const { kind: phase } = session.runner.phase;
  const card =
    phase === 'idle'
      ? { title: 'Draft', detail: 'not sent' }
      : { title: `Round ${rounds.length + 1}`, detail: phase === 'held' ? 'held, not sent' : 'preparing…' };
  const unsent = { ...card, decision: decisionOf(session), notices: liveNotices(session) };
  if (!live) return unsent;
  const { request, inspection, prompt, settings } = live;
  const money = moneyOf(inspection, settings, Date.now());
  const canCount = !side.purpose && canCountWithProvider(live);
  const counting = side.purpose === 'count' ? 'counting' : undefined;
  return {
    ...unsent,
    shown: { request, inspection, prompt, live, money, earlier: await earlierRound(session, rounds.at(-1)) },
    typedPart: messageKey(composer.draft.id),
    providerCount: chat.transcript.counts.get(approvalOf(request)) ?? (canCount ? 'offered' : counting),
  };
}

function heldSideRequest(session: Session, { purpose, request, inspection, files }: SideRequest): Unsent {
  const { settings = assumedModel } = session.live ?? {};
  // A count uploads the next request's prompt, so its parts can be changed as they can there.
  const live = purpose === 'count' ? session.live : undefined;
  const money = inspection && moneyOf(inspection, settings, Date.now());
  return {
    title: sideWords[purpose].title,
    detail: 'held, not sent',
    shown: request && inspection && money && { request, inspection, money, live, prompt: live?.prompt },
    typedPart: messageKey(session.composer.draft.id),
    files,
    decision: decisionOf(session),
    notices: liveNotices(session),
  };
}

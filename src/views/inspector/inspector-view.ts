import { messageKey } from '../../chat/prompt/conversation';
import type { Session } from '../../chat/session';
import { countRequestFor } from '../../chat/side/provider-count';
import { approvalOf } from '../../request/request';
import { sizeOf } from '../../rounds/round-inspections';
import { roundsOf, type Round } from '../../rounds/transcript';
import { reasonOf } from '../../workspace/errors';
import { chatNotices, decisionOf, liveNotices, sideWords } from '../chat/notices';
import { reviewView } from '../chat/review-view';
import { toolsView } from '../chat/tools-view';
import type { Notice } from '../screens/common';
import type { InspectorView, RequestView } from '../screens/inspector';
import { moneyOf, spentOn } from './money';
import { requestView, type Shown } from './request-view';
import { cardOf, named, sentRound } from './sent-rounds';

type Drawn = Pick<InspectorView, 'request' | 'files' | 'notices' | 'decision'> & { shown?: Shown };

const callWaiting: Notice = {
  severity: 'warning',
  message: 'A tool call is waiting for you.',
  fix: { label: 'Open the chat', action: 'openChat' },
};

/** With no round chosen, it follows the chat: the next request, or the one that is being answered. */
export async function inspectorView(
  session: Session,
  chosen: string | undefined,
): Promise<{ view: InspectorView; shown?: Shown }> {
  const { live, phase, environment } = session;
  const { transcript } = session.chat;
  const rounds = roundsOf(transcript);
  const busy = phase.kind === 'replying' || phase.kind === 'tools';
  const replying = phase.kind === 'replying' ? rounds.at(-1) : undefined;
  const round = rounds.find(({ id }) => id === chosen) ?? (busy && !session.side.held ? rounds.at(-1) : undefined);
  const failed = (error: unknown): Drawn => ({ notices: [{ severity: 'error', message: reasonOf(error) }] });
  const { shown, notices, ...drawn } = await (round
    ? sentRound(session, round, rounds[round.round - 2], round === replying).catch(failed)
    : nextRequest(session, rounds));

  const cards = rounds.map((each) => cardOf(session, each, each === replying));
  const next = session.side.held
    ? { title: sideWords[session.side.held.purpose].title, detail: 'held, not sent' }
    : phase.kind === 'idle'
      ? { title: 'Draft', detail: 'not sent' }
      : { title: `Round ${rounds.length + 1}`, detail: phase.kind === 'held' ? 'held, not sent' : 'preparing…' };
  const nextShown = session.side.held ? session.side.held.shown : live;
  const view: InspectorView = {
    ...drawn,
    // Rules and servers matter most while the calls of the last round are being decided.
    tools:
      live && (!round || (busy && round === rounds.at(-1)))
        ? await toolsView(live, rounds, environment.analyst)
        : undefined,
    rounds:
      busy && !session.side.held ? cards : [...cards, { ...next, size: nextShown && sizeOf(nextShown.inspection) }],
    selected: round?.id,
    isChat: true,
    review: round || session.side.held ? undefined : await reviewView(session),
    spent: spentOn(transcript, environment.preferences().models),
    notices: [...chatNotices(session), ...(session.gate.question ? [callWaiting] : []), ...notices],
    running: phase.kind !== 'idle',
    canUndo: !round && transcript.choices.size > 0,
  };
  return { view, shown };
}

async function nextRequest(session: Session, rounds: readonly Round[]): Promise<Drawn> {
  const { live, side, draft, chat } = session;
  const [decision, notices] = [decisionOf(session), liveNotices(session)];
  const shown = side.held ? side.held.shown : live;
  if (!live || !shown) return { decision, notices, files: side.held?.files };
  const money = moneyOf(shown, live.settings, Date.now());
  // Of the side requests, only a count is the next round in another form.
  if (!shown.prompt) return { shown, request: requestView(shown, money, undefined), decision, notices };
  const progress =
    side.state?.request.purpose === 'count' ? 'counting' : !side.state && countRequestFor(live) ? 'offered' : undefined;
  const request: RequestView = {
    ...requestView(shown, money, await named(session, rounds.at(-1)), messageKey(draft.id)),
    providerCount: chat.transcript.counts.get(approvalOf(live.request)) ?? progress,
  };
  return { shown, request, decision, notices };
}

import { outlookOf } from '../agent/outlook';
import { countRequestFor } from '../agent/provider-count';
import { sizeOf } from '../agent/request-inspections';
import type { Session } from '../agent/session';
import { roundsOf, type Round } from '../history/transcript';
import { figure } from '../inspection/inspection';
import { messagePartId } from '../prompt/conversation';
import type { InspectorView, Notice, RequestView, RoundCard } from '../protocol';
import { approvalOf } from '../wire/request';
import { reasonOf } from '../workspace/errors';
import { billedCost, modelOf, moneyOf, spentOn } from './money';
import { billNotices, chatNotices, decisionOf, liveNotices, sideWords } from './notices';
import { roundOutputs } from './outputs';
import { requestView, type Shown } from './request-view';
import { toolsView } from './tools-view';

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
  const { live, phase, inspections, environment } = session;
  const { transcript } = session.chat;
  const rounds = roundsOf(transcript);
  const busy = phase.kind === 'replying' || phase.kind === 'tools';
  const replying = phase.kind === 'replying' ? rounds.at(-1) : undefined;
  const round = rounds.find(({ id }) => id === chosen) ?? (busy && !session.side.held ? rounds.at(-1) : undefined);
  const failed = (error: unknown): Drawn => ({ notices: [{ severity: 'error', message: reasonOf(error) }] });
  const { shown, notices, ...drawn } = await (round
    ? sentRound(session, rounds, round, round === replying).catch(failed)
    : nextRequest(session, rounds));

  const cards = rounds.map((each): RoundCard => {
    const size = inspections.sizeOf(each);
    return {
      id: each.id,
      title: `Round ${each.round}`,
      detail: roundDetail(each, size?.tokens, each === replying),
      size,
    };
  });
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
    spent: spentOn(transcript.allRounds, environment.preferences().models),
    notices: [...chatNotices(session), ...(session.gate.question ? [callWaiting] : []), ...notices],
    running: phase.kind !== 'idle',
    canUndo: !round && transcript.choices.size > 0,
  };
  return { view, shown };
}

async function named({ inspections }: Session, round: Round | undefined) {
  const inspected = round && (await inspections.of(round).catch(() => undefined));
  return inspected && { ...inspected, name: `round ${round.round}` };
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
    ...requestView(shown, money, await named(session, rounds.at(-1)), messagePartId(draft.id)),
    providerCount: chat.transcript.counts.get(approvalOf(live.request)) ?? progress,
  };
  return { shown, request, decision, notices };
}

async function sentRound(session: Session, rounds: readonly Round[], round: Round, replying: boolean): Promise<Drawn> {
  const { inspections, chat } = session;
  const { models } = session.environment.preferences();
  const earlier = rounds.slice(0, round.round - 1);
  const inspected = await inspections.of(round);
  const shown = { ...inspected, ...(await outlookOf(inspected, chat.transcript, inspections, round)) };
  const { reply } = round;
  const request: RequestView = {
    ...requestView(shown, moneyOf(shown, modelOf(round, models), round.sentAt), await named(session, earlier.at(-1))),
    providerCount: chat.transcript.counts.get(approvalOf(inspected.request)),
    byHand: round.byHand,
    reply: reply && { ...reply, outputs: roundOutputs(round, () => undefined), cost: billedCost(round, models) },
    ...(!reply && {
      noReply: replying
        ? 'The reply is on its way. The chat shows it as it comes.'
        : 'This round was interrupted before its reply was saved.',
    }),
  };
  return { shown, request, notices: billNotices(round, inspections.sizeOf(round)) };
}

function roundDetail({ reply, byHand }: Round, predicted: number | undefined, replying: boolean): string {
  if (!reply) return replying ? 'replying…' : 'interrupted';
  const calls = new Set(reply.outputs.flatMap((output) => (output.kind === 'call' ? [output.name] : [])));
  const words = {
    end: 'answered',
    toolCalls: [...calls].join(', '),
    length: 'output limit',
    filtered: 'filtered',
    stopped: 'stopped',
    failed: 'failed',
  };
  if (!reply.usage) return (byHand ? 'by hand · ' : '') + words[reply.stop];
  const difference = reply.usage.input - (predicted ?? 0);
  const beside =
    predicted === undefined ? '' : ` (${difference < 0 ? '−' : difference ? '+' : '±'}${figure(Math.abs(difference))})`;
  return `billed ${figure(reply.usage.input)}${beside} · ${words[reply.stop]}`;
}

/** What the inspector, a comparison and an export all show of the rounds that were sent. */
import { outlookOf } from '../../chat/outlook';
import { approvalOf } from '../../request/request';
import { modelAt } from '../../request/seal';
import type { Chat } from '../../rounds/chat';
import type { RequestInspections } from '../../rounds/round-inspections';
import type { Round } from '../../rounds/transcript';
import { figure } from '../../shared/numbers';
import type { Surroundings } from '../../sources/capture/captured-chat';
import { billNotices } from '../chat/notices';
import { roundOutputs } from '../outputs';
import type { Notice } from '../screens/common';
import type { RequestView, RoundCard } from '../screens/inspector';
import { billedCost, moneyOf } from './money';
import { requestView, type Shown } from './request-view';

export interface History {
  readonly chat: Chat;
  readonly inspections: RequestInspections<Round>;
  readonly environment: Pick<Surroundings, 'preferences'>;
}

export async function named({ inspections }: History, round: Round | undefined) {
  const inspected = round && (await inspections.of(round).catch(() => undefined));
  return inspected && { ...inspected, name: `round ${round.round}` };
}

export async function sentRound(
  history: History,
  round: Round,
  before: Round | undefined,
  replying = false,
): Promise<{ shown: Shown; request: RequestView; notices: Notice[] }> {
  const { inspections, chat } = history;
  const { models } = history.environment.preferences();
  const inspected = await inspections.of(round);
  const shown = { ...inspected, ...(await outlookOf(inspected, chat.transcript, inspections, round)) };
  const { reply } = round;
  const request: RequestView = {
    ...requestView(shown, moneyOf(shown, modelAt(round.request, models), round.sentAt), await named(history, before)),
    providerCount: chat.transcript.counts.get(approvalOf(inspected.request)),
    byHand: round.byHand,
    reply: reply && {
      ...reply,
      outputs: roundOutputs(round, () => undefined),
      cost: billedCost(round.request, reply, models),
    },
    ...(!reply && {
      noReply: replying ? 'The reply is on its way.' : 'This round was interrupted before its reply was saved.',
    }),
  };
  const annotation: Notice[] = round.annotation ? [{ severity: 'hint', message: `Note: ${round.annotation}` }] : [];
  return {
    shown,
    request,
    notices: [...annotation, ...capturedNotices(round), ...billNotices(round, inspections.sizeOf(round))],
  };
}

function capturedNotices({ request: { captured }, reply }: Round): Notice[] {
  const { masked, changed } = captured ?? {};
  const notices: (Notice | false | '' | undefined)[] = [
    masked && {
      severity: 'error',
      message: `A secret was sent in this round, and is masked in this copy. ${masked.join(' ')}`,
    },
    captured && reply?.error && { severity: 'warning', message: reply.error },
    changed && { severity: 'hint', message: 'This is the request as it was sent, with your changes.' },
  ];
  return notices.filter((notice) => typeof notice === 'object');
}

export function cardOf({ inspections, environment }: History, round: Round, replying = false): RoundCard {
  const { id, request, reply, compactions, annotation } = round;
  const size = inspections.sizeOf(round);
  const free = round.byHand === true || (reply?.stop === 'failed' && !reply.outputs.length && !reply.usage);
  const [billed, cost] = free
    ? [0, 0]
    : [reply?.usage?.input, billedCost(request, reply, environment.preferences().models)];
  return {
    id,
    title: `Round ${round.round}`,
    detail: roundDetail(round, size?.tokens, replying),
    size,
    billed,
    cost,
    compactions,
    annotation,
  };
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

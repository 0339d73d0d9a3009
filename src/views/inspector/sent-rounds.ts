/** What the inspector, a comparison and an export all show of the rounds that were sent. */
import { moneyOf } from '../../inspection/cost';
import { cutWarning, looksCut } from '../../inspection/fit';
import type { Size } from '../../inspection/inspection';
import { approvalOf } from '../../request/request';
import { modelAt } from '../../request/seal';
import type { OpenChat } from '../../rounds/open-chat';
import { timeOf } from '../../rounds/round-inspections';
import { isBareRequest, isFromFile, roundsOf, roundTitle, unexplainedIn, type Round } from '../../rounds/transcript';
import { figure, signed } from '../../shared/numbers';
import { lacksInWords } from '../../shared/report-words';
import { warningsOf } from '../hold-notices';
import { roundOutputs } from '../outputs';
import type { Notice } from '../screens/common';
import type { RequestView, RoundCard } from '../screens/inspector';
import { requestView } from './request-view';
import { billedCost } from './spending';
import type { Shown } from './subject';

/** A round as the one that Changes compares with. One that cannot be loaded gives nothing. */
export async function earlierRound({ inspections }: OpenChat, round: Round | undefined): Promise<Shown['earlier']> {
  if (!round || round.isCarried) return undefined;
  const inspected = await inspections.bodyOf(round).catch(() => undefined);
  return inspected && { ...inspected, name: roundTitle(round).toLowerCase() };
}

export async function shownRound(open: OpenChat, round: Round): Promise<Shown> {
  const inspected = await open.inspections.ofRound(round);
  const model = modelAt(round.request, open.environment.preferences().models);
  const earlier = await earlierRound(open, roundsOf(open.chat.transcript)[round.round - 2]);
  return { ...inspected, round, earlier, money: moneyOf(inspected.inspection, model, timeOf(round)) };
}

export function roundView(
  { chat, inspections, environment }: OpenChat,
  round: Round,
  shown: Shown,
  replying = false,
): { request: RequestView; notices: Notice[] } {
  const { reply, byHand, annotation } = round;
  const noReply = replying ? 'The reply is on its way.' : 'This round was interrupted before its reply was saved.';
  const request: RequestView = {
    ...requestView(shown),
    providerCount: chat.transcript.counts.get(approvalOf(shown.request)),
    byHand,
    unexplained: unexplainedIn(round, shown.inspection),
    reply: reply && {
      ...reply,
      outputs: roundOutputs(round, () => undefined),
      cost: billedCost(round.request, reply, environment.preferences().models),
    },
    noReply: reply || isFromFile(round) ? undefined : noReply,
  };
  const note: Notice[] = annotation ? [{ severity: 'hint', message: `Note: ${annotation}` }] : [];
  return { request, notices: [...note, ...capturedNotices(round), ...billNotices(round, inspections.sizeOf(round))] };
}

function capturedNotices(round: Round): Notice[] {
  const { captured } = round.request;
  if (!captured) return [];
  const notices = warningsOf([round.reply?.error]);
  if (captured.masked?.length) {
    const what = isFromFile(round) ? 'This request had a secret, which' : 'A secret was sent in this round, and';
    notices.unshift({ severity: 'error', message: `${what} is masked in this copy. ${captured.masked.join(' ')}` });
  } else if (captured.masked) {
    notices.push({ severity: 'hint', message: 'A value that looks like a secret is masked in this copy.' });
  }
  // With a bill, this is said beside what the bill has more.
  if (captured.rebuilt?.lacks.length && !round.reply?.usage)
    notices.push({ severity: 'hint', message: lacksInWords(captured.rebuilt.lacks) });
  if (captured.changed)
    notices.push({ severity: 'hint', message: 'This is the request as it was sent, with your changes.' });
  return notices;
}

/** What a round's bill says about how its request was read. */
export function billNotices({ reply }: Round, size: Size | undefined): Notice[] {
  const { usage, dropped } = reply ?? {};
  return warningsOf([
    size && usage && looksCut(size, usage.input) ? cutWarning(size, usage.input) : undefined,
    dropped ? `The provider dropped earlier thinking from this request (${dropped} in all).` : undefined,
  ]);
}

export function cardOf({ inspections, environment }: OpenChat, round: Round, replying = false): RoundCard {
  const { id, request, reply, compactions, annotation } = round;
  const size = round.isCarried ? undefined : inspections.sizeOf(round);
  const free = round.byHand === true || (reply?.stop === 'failed' && !reply.outputs.length && !reply.usage);
  const [billed, cost] = free
    ? [0, 0]
    : [reply?.usage?.input, billedCost(request, reply, environment.preferences().models)];
  return {
    id,
    title: roundTitle(round),
    detail: roundDetail(round, size?.tokens, replying),
    size,
    billed,
    cost,
    compactions,
    annotation,
  };
}

function roundDetail(round: Round, predicted: number | undefined, replying: boolean): string {
  const { reply, byHand, request } = round;
  if (round.isCarried) return 'carried over';
  if (isBareRequest(round)) return request.model || 'no model named';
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
  const beside = predicted === undefined ? '' : ` (${signed(reply.usage.input - predicted)})`;
  return `billed ${figure(reply.usage.input)}${beside} · ${words[reply.stop]}`;
}

/** A chat as a fold over its entries. */
import type { Call } from '../formats/content';
import type { Reply } from '../formats/reply';
import type { Choice } from '../request/choices';
import type { CompactionMethod, Snapshot } from '../request/part';
import type { Unexplained } from '../shared/accuracy';
import { isStep, type Entry, type EntryOf } from './log/entries';
import { originOf, type Attachment, type Context, type ModelTurn, type ToolResult, type UserTurn } from './turns';

interface Question extends UserTurn {
  readonly parent: string | null;
  readonly attachments: readonly Attachment[];
}

type Outcome = EntryOf<'reply' | 'ran' | 'result' | 'reverted' | 'annotation'>;

export interface Round extends ModelTurn {
  /** As the log has it. `Chat.requestOf` gives its body and labels. */
  readonly request: EntryOf<'request'>;
  /** `wire` is the very bytes, `masked` those less their secrets, and `rebuilt` what a log or a trace tells of them. */
  readonly fidelity: 'wire' | 'masked' | 'rebuilt';
  /** Its index among all the chat's rounds, on any branch. */
  readonly position: number;
  /** In milliseconds since the epoch. */
  readonly sentAt: number;
  /** Absent while the reply streams, and for ever if the round was interrupted. */
  readonly reply?: Reply;
  /** The calls that were started, by their index among the outputs. */
  readonly ran: ReadonlySet<number>;
  /** The user's note on it, which the model never reads. */
  readonly annotation?: string;
  /** The methods of the compactions that were made since the round before. */
  readonly compactions: readonly CompactionMethod[];
}

export interface Transcript {
  readonly context?: Context;
  readonly turns: readonly (Question | Round)[];
  /** Those in force, oldest first, by the id of their entry. */
  readonly choices: ReadonlyMap<string, Choice>;
  /** What the user has allowed tools to do for the rest of the chat. */
  readonly allowed: ReadonlySet<string>;
  /** The providers' own counts, by the approval of the request that was counted. */
  readonly counts: ReadonlyMap<string, number>;
  /** Every round, with those that Regenerate or an edit has replaced. They were billed too. */
  readonly allRounds: readonly Round[];
  /** The replies to requests for summaries and notes, which were billed as well. */
  readonly sideReplies: readonly EntryOf<'sideReply'>[];
}

/** `head` is the last step of the branch to show. */
export function transcriptOf(entries: readonly Entry[], head: string | null): Transcript {
  let context: Context | undefined;
  const allowed = new Set<string>();
  const counts = new Map<string, number>();
  const refreshed = new Map<string, { document: Snapshot; position: number }>();
  const outcomes = new Map<string, Outcome[]>();
  const positions = new Map(entries.map(({ id }, position) => [id, position]));
  for (const [position, entry] of entries.entries()) {
    if (entry.type === 'context') context = entry.context;
    else if (entry.type === 'allow') allowed.add(entry.scope);
    else if (entry.type === 'count') counts.set(entry.of, entry.tokens);
    else if (entry.type === 'refresh')
      entry.documents.forEach((document) => refreshed.set(document.key, { document, position }));
    else if ('round' in entry) outcomes.set(entry.round, [...(outcomes.get(entry.round) ?? []), entry]);
  }
  const compactionsBefore = compactionsByRequest(entries);
  const allRounds = entries
    .filter((entry) => entry.type === 'request')
    .map((step, position) =>
      roundOf(step, position, outcomes.get(step.id) ?? [], compactionsBefore.get(step.id) ?? []),
    );
  const roundOfStep = new Map(allRounds.map((round) => [round.request, round]));
  let rounds = 0;
  const turns = branch(entries, head).flatMap((step): Question | Round | [] => {
    if (step.type === 'request') {
      const round = roundOfStep.get(step);
      rounds++;
      if (!round) return [];
      // On a branch, a round is numbered without those that were replaced.
      return round.round === rounds ? round : { ...round, round: rounds };
    }
    // A rewritten question has its documents' old ids, and text that is newer than any refresh before it.
    const documents = step.documents.map((document) => {
      const refresh = refreshed.get(document.key);
      return refresh && refresh.position > (positions.get(step.id) ?? 0) ? refresh.document : document;
    });
    return questionOf({ ...step, documents });
  });
  return {
    context,
    turns,
    choices: choicesIn(entries),
    allowed,
    counts,
    allRounds,
    sideReplies: entries.filter((entry) => entry.type === 'sideReply'),
  };
}

export function choicesIn(entries: readonly Entry[]): Transcript['choices'] {
  const choices = new Map<string, Choice>();
  for (const entry of entries) if (entry.type === 'choice') choices.set(entry.id, entry.choice);
  // A held choice can reach the log after its own undo.
  for (const entry of entries) if (entry.type === 'undo') choices.delete(entry.choice);
  return choices;
}

function questionOf({ id, parent = null, text, note, attachments, documents, found }: EntryOf<'message'>): Question {
  return { kind: 'user', id, parent, text, note, attachments, documents, found };
}

/** The transcript as it would be with a draft's entries. The turns that it has stay the same objects. */
export function withDraft(transcript: Transcript, entries: readonly EntryOf<'context' | 'message'>[]): Transcript {
  const { context } = entries.find((entry) => entry.type === 'context') ?? transcript;
  const questions = entries.filter((entry) => entry.type === 'message').map(questionOf);
  return { ...transcript, context, turns: [...transcript.turns, ...questions] };
}

function compactionsByRequest(entries: readonly Entry[]): Map<string, CompactionMethod[]> {
  const byRequest = new Map<string, CompactionMethod[]>();
  const pending = new Map<string, CompactionMethod>();
  for (const entry of entries) {
    if (entry.type === 'choice' && entry.choice.kind === 'compact') pending.set(entry.id, entry.choice.way);
    else if (entry.type === 'undo') pending.delete(entry.choice);
    else if (entry.type === 'request') {
      byRequest.set(entry.id, [...pending.values()]);
      pending.clear();
    }
  }
  return byRequest;
}

/** A step whose parent was on a damaged line follows the step that was written before it. */
function branch(entries: readonly Entry[], head: string | null): EntryOf<'message' | 'request'>[] {
  const steps = entries.filter(isStep);
  const known = new Set(steps.map(({ id }) => id));
  const path = [];
  let wanted = head;
  for (const step of steps.toReversed()) {
    if (wanted === null) break;
    if (step.id !== wanted && known.has(wanted)) continue;
    path.push(step);
    wanted = step.parent ?? null;
  }
  return path.reverse();
}

function roundOf(
  request: EntryOf<'request'>,
  position: number,
  outcomes: readonly Outcome[],
  compactions: readonly CompactionMethod[],
): Round {
  let reply: Reply | undefined;
  let annotation: string | undefined;
  const reverted = new Set<number>();
  const ran = new Set<number>();
  const results = new Map<number, ToolResult>();
  for (const outcome of outcomes) {
    if (outcome.type === 'reply') reply = outcome.reply;
    else if (outcome.type === 'ran') ran.add(outcome.call);
    else if (outcome.type === 'reverted') reverted.add(outcome.call);
    else if (outcome.type === 'annotation') annotation = outcome.text || undefined;
    else results.set(outcome.call, outcome);
  }
  const { id, url, model, binding, byHand, at = '' } = request;
  return {
    kind: 'model',
    id,
    round: position + 1,
    position,
    request,
    fidelity: fidelityOf(request),
    origin: originOf(url, model),
    sentAt: Date.parse(at),
    binding,
    byHand,
    isCarried: request.carriedFrom !== undefined,
    reply,
    outputs: reply?.outputs ?? [],
    billed: reply?.usage,
    unusable: whyUnusable(reply),
    results,
    ran,
    reverted,
    annotation,
    compactions,
  };
}

function fidelityOf({ masked, captured }: EntryOf<'request'>): Round['fidelity'] {
  if (captured?.rebuilt) return 'rebuilt';
  return (masked ?? captured?.masked) ? 'masked' : 'wire';
}

function whyUnusable(reply: Reply | undefined): string | undefined {
  if (reply?.stop === 'failed') return 'the reply failed';
  const hasCalls = reply?.outputs.some(({ kind }) => kind === 'call');
  return hasCalls && reply?.stop !== 'toolCalls' ? 'the reply ended before its tool calls were complete' : undefined;
}

export const roundsOf = ({ turns }: Transcript): Round[] => turns.filter((turn) => turn.kind === 'model');

/** The calls of the last turn that have no result, with their indexes. */
export function openCalls({ turns }: Transcript): { index: number; call: Call }[] {
  const last = turns.at(-1);
  if (last?.kind !== 'model' || last.reply?.stop !== 'toolCalls') return [];
  return last.outputs.flatMap((call, index) =>
    call.kind === 'call' && !last.results.has(index) ? [{ index, call }] : [],
  );
}

/** Whether the model still owes an answer to the last question. */
export function isUnanswered({ turns }: Transcript): boolean {
  const last = turns.at(-1);
  if (last?.kind !== 'model') return last !== undefined;
  return !last.reply || !last.outputs.length || last.unusable !== undefined || last.reply.stop === 'toolCalls';
}

/** The last answer that Regenerate or an edit replaced, while what replaced it has none. */
export function replacedAnswer(transcript: Transcript): Round | undefined {
  const last = transcript.allRounds.findLast(({ reply }) => reply?.stop === 'end');
  return isUnanswered(transcript) && !transcript.turns.some(({ id }) => id === last?.id) ? last : undefined;
}

/** Whether another program assembled its requests. */
export const isForeign = ({ allRounds }: Transcript): boolean => allRounds.some(({ request }) => request.captured);

export const isFromFile = ({ request }: Round): boolean => request.captured?.line !== undefined;

/** Most files say neither when a request was sent nor what came back. */
export const isBareRequest = (round: Round): boolean => isFromFile(round) && !round.reply;

export const roundTitle = (round: Round): string => `${isBareRequest(round) ? 'Request' : 'Round'} ${round.round}`;

export function unexplainedIn(
  { request, reply }: Round,
  { tokens }: { readonly tokens: number },
): Unexplained | undefined {
  const { rebuilt } = request.captured ?? {};
  return rebuilt && reply?.usage && { tokens: reply.usage.input - tokens, lacks: rebuilt.lacks };
}

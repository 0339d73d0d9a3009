/** Works out the least that one method must take for a request to fit a budget. Nothing is changed until a plan is accepted. */
import { largest } from '../../inspection/findings/words';
import { partsOf, sumOfTokens, type Inspection } from '../../inspection/inspection';
import type { Compaction } from '../../request/choices';
import type { CompactionMethod, Part, Prompt } from '../../request/part';
import { newId } from '../../rounds/log/entries';
import type { Turn } from '../../rounds/turns';
import { figure } from '../../shared/numbers';
import type { Prepared } from '../prepare';
import { questionsByFoundKey } from '../prompt/conversation';
import { isRetrieved, stepsOf, type Step } from './steps';

export interface Plan {
  readonly compaction: Compaction;
  /** The request as it would be. */
  readonly result: Prepared;
  /** With the room that is kept for a summary yet to be written. */
  readonly tokens: number;
  /** The parts that go or are cleared, as they are now. */
  readonly gone: readonly Part[];
  /** How long the summary may be, while one is still needed. */
  readonly summaryRoom?: number;
  /** What keeps it from fitting. */
  readonly obstacle?: string;
}

export interface Planning {
  readonly now: Prepared;
  readonly turns: readonly Turn[];
  readonly budget: number;
  readonly kept: readonly string[];
  /** A summary that is written stands for these parts and no others, whatever the budget. */
  readonly summary?: { readonly text: string; readonly removed: readonly string[] };
  readonly measure: (compaction: Compaction) => Promise<Prepared>;
  /** The exchanges that come back for the open question, within some tokens. */
  readonly recall: (prompt: Prompt, tokens: number) => Promise<Compaction['recall']>;
}

/** About how many tokens of framing go with a part. */
export const framingOfPart = 4;

export const sizeFor = ({ expected, tokens }: Inspection): number => expected ?? tokens;

export async function planFor(method: CompactionMethod, planning: Planning): Promise<Plan> {
  const { now, budget, measure, recall } = planning;
  const summary = method === 'summarise' ? planning.summary : undefined;
  const room =
    method === 'retrieve'
      ? Math.min(4000, Math.floor(budget / 3))
      : method === 'summarise'
        ? Math.min(1500, Math.floor(budget / 5))
        : 0;
  const tokensOf = new Map(partsOf(now.inspection).map(({ key, tokens }) => [key, tokens]));
  const covered = new Set(summary?.removed);
  const all = stepsOf(now.prompt, method);
  const steps = summary ? all.map(({ parts }) => ({ parts: parts.filter(({ key }) => covered.has(key)) })) : all;
  const losesTurns = (taken: number) => steps.slice(0, taken).some(({ parts }) => !parts.every(isRetrieved));
  let taken = summary ? steps.length : 0;
  let compaction = compactionOf(method, steps.slice(0, taken), planning);
  let result = taken || planning.kept.length ? await measure(compaction) : now;
  const reserved = () => (!summary && losesTurns(taken) ? room : 0);
  const excess = () => sizeFor(result.inspection) + reserved() - budget;

  // The parts' own counts say about how far to go, and the real request then says whether that was enough.
  while (excess() > 0 && taken < steps.length) {
    let toSave = excess();
    while (toSave > 0 && taken < steps.length) {
      for (const { key } of steps[taken]?.parts ?? []) toSave -= (tokensOf.get(key) ?? 0) + framingOfPart;
      taken++;
    }
    compaction = compactionOf(method, steps.slice(0, taken), planning);
    result = await measure(compaction);
  }
  if (method === 'retrieve' && reserved()) {
    const left = Math.min(room, budget - sizeFor(result.inspection) - 10);
    const found = await recall(result.prompt, left);
    compaction = { ...compaction, recall: found && { ...found, tokens: room } };
    result = await measure(compaction);
  }
  const summaryRoom = (method === 'summarise' && reserved()) || undefined;
  const tokens = sizeFor(result.inspection) + (summaryRoom ?? 0);
  return {
    compaction: { ...compaction, summary: summary?.text, tokens: { before: sizeFor(now.inspection), after: tokens } },
    result,
    tokens,
    gone: steps.slice(0, taken).flatMap(({ parts }) => parts),
    summaryRoom,
    obstacle: tokens > budget ? whatRemains(result.inspection, tokens, budget) : undefined,
  };
}

function compactionOf(
  method: CompactionMethod,
  steps: readonly Step[],
  { turns, kept, summary }: Pick<Planning, 'turns' | 'kept' | 'summary'>,
): Compaction {
  const idsOf = (clears: boolean) =>
    steps.filter((step) => !!step.clears === clears).flatMap(({ parts }) => parts.map(({ key }) => key));
  const touched = new Set(
    steps.flatMap(({ parts }) => parts.filter((part) => !isRetrieved(part)).map(({ from }) => from?.step)),
  );
  const removed = idsOf(false);
  const going = new Set(removed);
  return {
    kind: 'compact',
    id: newId(),
    way: method,
    anchor: (turns.findLast(({ id }) => touched.has(id)) ?? turns[0])?.id ?? '',
    after: turns.at(-1)?.id ?? '',
    removed,
    questions: Object.fromEntries([...questionsByFoundKey(turns)].filter(([key]) => going.has(key))),
    cleared: idsOf(true),
    kept: [...kept],
    summary: method === 'summarise' ? summary?.text : undefined,
  };
}

/** Names the pinned parts, if they alone pass the budget. */
export function pinnedBeyond(inspection: Inspection, budget: number): string | undefined {
  const pinned = partsOf(inspection).filter((part) => part.pinned && part.tokens);
  return sumOfTokens(pinned) > budget
    ? `The pinned parts alone take ${figure(sumOfTokens(pinned))} tokens of ${figure(budget)}: ${largest(pinned, 4)}. Unpin some.`
    : undefined;
}

function whatRemains(inspection: Inspection, tokens: number, budget: number): string {
  const rows = inspection.layers.flatMap(({ layer, title, tokens, parts }) =>
    layer === 'tools' || layer === 'framing'
      ? [{ label: title, tokens }]
      : parts.map((part) => ({ ...part, label: (part.pinned ? 'pinned ' : '') + part.label })),
  );
  return (
    pinnedBeyond(inspection, budget) ??
    `Still ${figure(tokens - budget)} over. The largest of what stays: ${largest(rows, 4)}.`
  );
}

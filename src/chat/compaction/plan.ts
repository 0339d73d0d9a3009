/** Works out the least that one way must take for a request to fit a budget. Nothing is changed until a plan is accepted. */
import { partsOf, sumOfTokens, type Inspection } from '../../inspection/inspection';
import type { Compaction } from '../../request/choices';
import type { CompactionMethod, Part, Prompt } from '../../request/part';
import { newId } from '../../rounds/log/entries';
import type { Turn } from '../../rounds/turns';
import { figure } from '../../shared/numbers';
import { isRetrieved, stepsOf, type Step } from './steps';

export interface Measured {
  readonly prompt: Prompt;
  readonly inspection: Inspection;
}

export interface Plan<Result extends Measured = Measured> {
  readonly compaction: Compaction;
  /** The request as it would be. */
  readonly result: Result;
  /** With the room that is kept for a summary yet to be written. */
  readonly tokens: number;
  /** The parts that go or are cleared, as they are now. */
  readonly gone: readonly Part[];
  /** How long the summary may be, while one is still needed. */
  readonly summaryRoom?: number;
  /** What keeps it from fitting. */
  readonly obstacle?: string;
}

export interface Planning<Result extends Measured> {
  readonly now: Result;
  readonly turns: readonly Turn[];
  readonly budget: number;
  readonly kept: readonly string[];
  /** A summary that is written stands for these parts and no others, whatever the budget. */
  readonly summary?: { readonly text: string; readonly removed: readonly string[] };
  readonly measure: (compaction: Compaction) => Promise<Result>;
  /** The exchanges that come back for the open question, within some tokens. */
  readonly recall: (prompt: Prompt, tokens: number) => Promise<Compaction['recall']>;
}

export const sizeFor = ({ expected, tokens }: Inspection): number => expected ?? tokens;

export async function planFor<Result extends Measured>(
  way: CompactionMethod,
  planning: Planning<Result>,
): Promise<Plan<Result>> {
  const { now, budget, measure, recall } = planning;
  const summary = way === 'summarise' ? planning.summary : undefined;
  const room =
    way === 'retrieve'
      ? Math.min(4000, Math.floor(budget / 3))
      : way === 'summarise'
        ? Math.min(1500, Math.floor(budget / 5))
        : 0;
  const tokensOf = new Map(partsOf(now.inspection).map(({ key, tokens }) => [key, tokens]));
  const covered = new Set(summary?.removed);
  const all = stepsOf(now.prompt, way);
  const steps = summary ? all.map(({ parts }) => ({ parts: parts.filter(({ key }) => covered.has(key)) })) : all;
  const losesTurns = (taken: number) => steps.slice(0, taken).some(({ parts }) => !parts.every(isRetrieved));
  let taken = summary ? steps.length : 0;
  let compaction = compactionOf(way, steps.slice(0, taken), planning);
  let result = taken || planning.kept.length ? await measure(compaction) : now;
  const reserved = () => (!summary && losesTurns(taken) ? room : 0);

  // The parts' own counts say about how far to go, and the real request then says whether that was enough.
  for (let over; (over = sizeFor(result.inspection) + reserved() - budget) > 0 && taken < steps.length;) {
    for (; over > 0 && taken < steps.length; taken++)
      over -= (steps[taken]?.parts ?? []).reduce((sum, { key }) => sum + (tokensOf.get(key) ?? 0) + 4, 0);
    compaction = compactionOf(way, steps.slice(0, taken), planning);
    result = await measure(compaction);
  }
  if (way === 'retrieve' && reserved()) {
    const left = Math.min(room, budget - sizeFor(result.inspection) - 10);
    const found = await recall(result.prompt, left);
    compaction = { ...compaction, recall: found && { ...found, tokens: room } };
    result = await measure(compaction);
  }
  const summaryRoom = (way === 'summarise' && reserved()) || undefined;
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
  way: CompactionMethod,
  steps: readonly Step[],
  { turns, kept, summary }: Pick<Planning<Measured>, 'turns' | 'kept' | 'summary'>,
): Compaction {
  const idsOf = (clears: boolean) =>
    steps.filter((step) => !!step.clears === clears).flatMap(({ parts }) => parts.map(({ key }) => key));
  const touched = new Set(
    steps.flatMap(({ parts }) => parts.filter((part) => !isRetrieved(part)).map(({ from }) => from?.step)),
  );
  return {
    kind: 'compact',
    id: newId(),
    way,
    anchor: (turns.findLast(({ id }) => touched.has(id)) ?? turns[0])?.id ?? '',
    after: turns.at(-1)?.id ?? '',
    removed: idsOf(false),
    cleared: idsOf(true),
    kept: [...kept],
    summary: way === 'summarise' ? summary?.text : undefined,
  };
}

const largest = (rows: readonly { label: string; tokens: number }[]) =>
  rows
    .toSorted((a, b) => b.tokens - a.tokens)
    .slice(0, 4)
    .map(({ label, tokens }) => `${label} (${figure(tokens)})`)
    .join(', ');

/** Names the pinned parts, if they alone pass the budget. */
export function pinnedBeyond(inspection: Inspection, budget: number): string | undefined {
  const pinned = partsOf(inspection).filter((part) => part.pinned && part.tokens);
  return sumOfTokens(pinned) > budget
    ? `The pinned parts alone take ${figure(sumOfTokens(pinned))} tokens of ${figure(budget)}: ${largest(pinned)}. Unpin some.`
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
    `Still ${figure(tokens - budget)} over. The largest of what stays: ${largest(rows.filter((row) => row.tokens))}.`
  );
}

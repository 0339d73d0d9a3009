/** The methods to fit a request, side by side. */
import { summaryOf, textsOf, type Review } from '../../chat/compaction/compactor';
import { pinnedBeyond, sizeFor } from '../../chat/compaction/plan';
import { isRetrieved } from '../../chat/compaction/steps';
import type { Live } from '../../chat/prepare';
import { compactionsIn } from '../../chat/prompt/compacted';
import { isRetrievedKey } from '../../chat/prompt/question/listings';
import type { Session } from '../../chat/session';
import { costOf, moneyOf } from '../../inspection/cost';
import { partsInOrder, sumOfTokens } from '../../inspection/inspection';
import type { Compaction } from '../../request/choices';
import { compactionMethods, isCompactionNote, type CompactionMethod, type Part } from '../../request/part';
import type { Transcript } from '../../rounds/transcript';
import { memoised } from '../../shared/memoised';
import { figure } from '../../shared/numbers';
import type { Notice } from '../screens/common';
import type { MethodView, ReviewView } from '../screens/inspector';

export const methodTitles: Record<CompactionMethod, string> = {
  clear: 'Clear old tool results',
  drop: 'Drop the oldest turns',
  summarise: 'Summarise them',
  retrieve: 'Retrieve them when needed',
};

/** One that was made on a draft, or on a branch since replaced, stands at the end. */
export function marksIn({ choices, turns }: Transcript) {
  const inForce = new Set(compactionsIn(choices.values(), turns).map(({ id }) => id));
  const steps = new Set(turns.map(({ id }) => id));
  return [...choices].flatMap(([choice, each]) => {
    if (each.kind !== 'compact') return [];
    const at = steps.has(each.after) ? each.after : turns.at(-1)?.id;
    if (inForce.has(each.id)) return { choice, at, text: descriptionOf(each), summary: each.summary };
    return each.summary ? { choice, at, text: lapsed, summary: undefined } : [];
  });
}

const lapsed = 'A summary is out of use, since a turn that it covered was replaced';

function descriptionOf({ way: method, automatic, tokens, removed, cleared, invented = [] }: Compaction): string {
  const done = {
    clear: 'Old tool results cleared',
    drop: 'Oldest turns dropped',
    summarise: 'Oldest turns summarised',
    retrieve: 'Oldest turns set aside',
  };
  const onlyPassages = !cleared.length && removed.every(isRetrievedKey);
  return [
    onlyPassages ? 'Retrieved passages taken out' : done[method],
    automatic ? ' automatically' : '',
    tokens ? `: ${figure(tokens.before)} → ${figure(tokens.after)} tokens` : '',
    invented.length ? `. Not in the original: ${invented.join(', ')}` : '',
  ].join('');
}

const drawOnce = memoised(draw);

export async function reviewView(session: Session): Promise<ReviewView | undefined> {
  const { live, compactor, side } = session;
  const { review } = compactor;
  if (!live || !review) return undefined;
  return { ...(await drawOnce(review, session, live)), summarising: side.purpose === 'summary' };
}

const outdatedSummary =
  'The summary that was written is not used, since a text that it covers has changed. Undo that change, or write another.';

async function draw(review: Review, session: Session, live: Live): Promise<Omit<ReviewView, 'summarising'>> {
  const { compactor, environment } = session;
  const { budget, kept, problem } = review;
  const summary = summaryOf(review, live);
  return {
    budget,
    kept,
    problem: problem ?? (review.summary && !summary ? outdatedSummary : undefined),
    now: {
      tokens: sizeFor(live.inspection),
      cached: moneyOf(live.inspection, live.settings, Date.now()).cache?.tokens,
      limit: compactor.limitOf(live),
    },
    methods: await Promise.all(compactionMethods.map((method) => methodView(session, method, live, review))),
    summary: summary && { text: summary.text, invented: await compactor.invented(summary, live) },
    automatic: environment.preferences().autoCompact,
  };
}

const savesNothing = 'The summary is longer than what it replaces. Shorten it, or reject it.';

async function methodView(
  { compactor, environment }: Session,
  method: CompactionMethod,
  live: Live,
  review: Review,
): Promise<MethodView> {
  const { result, tokens, gone, summaryRoom, obstacle, compaction } = await compactor.plan(method, live, review);
  const { cost, cache, prices } = moneyOf(result.inspection, live.settings, Date.now());
  const going = new Set(gone.map(({ key }) => key));
  const rows = partsInOrder(live.inspection).filter(({ key }) => going.has(key));
  // What people said comes before what files and tools said. A passage can be found again, so it is no loss.
  const losing = gone
    .filter((part) => !isRetrieved(part))
    .sort((a, b) => Number(b.layer === 'conversation') - Number(a.layer === 'conversation'));
  return {
    id: method,
    title: methodTitles[method],
    tokens,
    cost,
    summaryCost: summaryRoom && prices && costOf({ input: sumOfTokens(rows), output: summaryRoom }, prices),
    cached: cache?.tokens,
    needsSummary: summaryRoom !== undefined,
    obstacle:
      method === 'summarise' && compaction.summary && tokens >= sizeFor(live.inspection) ? savesNothing : obstacle,
    loses: phraseFor(gone, live, method),
    gone: rows.map(({ key, layer, label, tokens }) => ({ key, layer, label, tokens })),
    lost: summaryRoom ? [] : await environment.analyst.factsMissing(textsOf(losing), textsOf(result.prompt)),
    recalls: (compaction.recall?.found ?? []).map(({ key, label, match, leftOut }) => ({
      key,
      label,
      match,
      leftOut,
    })),
  };
}

function phraseFor(gone: readonly Part[], { prompt }: Live, method: CompactionMethod): string {
  const open = prompt.findLast(({ from }) => from)?.from?.exchange;
  const own = gone.filter((part) => !isRetrieved(part) && !isCompactionNote(part));
  const counts: [number, string][] = [
    [method === 'clear' ? own.length : 0, 'tool result'],
    [
      method === 'clear'
        ? 0
        : new Set(own.flatMap(({ from }) => (from?.exchange === open ? [] : [from?.exchange]))).size,
      'exchange',
    ],
    [
      method === 'clear' ? 0 : new Set(own.flatMap(({ from }) => (from?.exchange === open ? [from?.step] : []))).size,
      'round',
    ],
    [gone.filter(isRetrieved).length, 'passage'],
    [gone.filter(isCompactionNote).length, 'earlier note'],
  ];
  return counts
    .flatMap(([count, noun]) => (count ? [`${figure(count)} ${noun}${count > 1 ? 's' : ''}`] : []))
    .join(', ');
}

export function budgetNotices({ compactor, environment }: Session, live: Live): Notice[] {
  const budget = compactor.exceededBudget(live);
  const fix = { label: 'Compact', action: 'compact' } as const;
  const overflows = live.inspection.findings.some(({ rule }) => rule === 'overflow');
  const over =
    budget !== undefined &&
    (pinnedBeyond(live.inspection, budget) ??
      (overflows
        ? undefined
        : `The prompt passes ${budget === environment.preferences().workingLimit ? 'your working' : 'the provider’s'} limit of ${figure(budget)} tokens by ${figure(sizeFor(live.inspection) - budget)}.`));
  return [compactor.review?.reason, over].flatMap((message) =>
    message ? [{ severity: 'warning', message, fix }] : [],
  );
}

import * as z from 'zod';
import type { Reply } from '../../formats/reply';
import type { Fact } from '../../inspection/facts';
import { partsOf, sumOfTokens } from '../../inspection/inspection';
import type { Choice, Compaction } from '../../request/choices';
import { plainText, type CompactionMethod, type Part, type Prompt } from '../../request/part';
import { markOf } from '../../request/request';
import type { HoldPolicy } from '../../rounds/hold-policy';
import type { RoundInspections } from '../../rounds/round-inspections';
import { isQuestion } from '../../rounds/turns';
import { figure } from '../../shared/numbers';
import { InputError, reasonOf } from '../../workspace/errors';
import { prepare, type Live, type Prepared } from '../prepare';
import { compactionsIn } from '../prompt/compacted';
import { asListings } from '../prompt/question/listings';
import { recallsFor, withStoredRecalls } from '../prompt/question/recall';
import { hashOf } from '../retrieval/words';
import { askModel, type SideContext } from '../side/ask-model';
import { budgetOf, withHeadroom } from './budget';
import { planFor, sizeFor, type Plan } from './plan';
import { isRetrieved } from './steps';

/** A compaction under review. None of it is part of the chat until it is accepted. */
export const reviewSchema = z.object({
  budget: z.number(),
  reason: z.string().optional(),
  kept: z.array(z.string()).readonly(),
  /** `of` is the mark of what it was written from. */
  summary: z.object({ text: z.string(), removed: z.array(z.string()).readonly(), of: z.string() }).optional(),
  /** Why there is no summary after one was asked for. */
  problem: z.string().optional(),
});
export type Review = Readonly<z.infer<typeof reviewSchema>>;

const instructionFor = (tokens: number, steer: string) =>
  [
    `The text above is the start of a chat, which will be replaced by your summary. Write it in at most ${Math.max(20, Math.floor(tokens * 0.6))} words.`,
    'Keep the user’s goals and decisions, and every name, path, number and error text that may matter later, exactly as written. Add nothing. Answer with the summary alone.',
    ...(steer.trim() ? [`The user adds: ${steer.trim()}`] : []),
  ].join('\n');

/** An image is known by its name alone. */
export const textsOf = (parts: readonly Part[]): string[] =>
  parts.flatMap(({ content, label, leftOut }) =>
    leftOut ? [] : content.kind === 'image' ? label : plainText(content),
  );

function markOfCovered(removed: readonly string[], prompt: Prompt): string {
  const keys = new Set(removed);
  const covered = prompt.filter((part) => keys.has(part.key) && !isRetrieved(part));
  return markOf(JSON.stringify([covered.map(({ key }) => key), textsOf(covered)]));
}

/** A summary is of no use once a text that it covers has been replaced, edited or switched off: it would bring that back. */
export function summaryOf({ summary }: Review, { prompt }: Prepared): Review['summary'] {
  return summary && summary.of === markOfCovered(summary.removed, prompt) ? summary : undefined;
}

interface Dependencies extends SideContext {
  readonly inspections: RoundInspections;
  readonly choose: (choice: Choice) => Promise<void>;
}

export class Compactor {
  review: Review | undefined;
  /** The summary of a review that was closed, or is being written again. It was paid for, so the next review has it. */
  spareSummary: Review['summary'];
  /** What providers have said that they take, in our tokens, by model. */
  private readonly stated = new Map<string, number>();

  constructor(
    private readonly dependencies: Dependencies,
    private readonly onChange: () => void,
  ) {}

  limitOf({ inspection }: Prepared): number | undefined {
    const { workingLimit = Infinity } = this.dependencies.environment.preferences();
    return budgetOf(inspection, Math.min(workingLimit, this.stated.get(inspection.model) ?? Infinity));
  }

  /** The budget, if the request passes it. */
  exceededBudget(prepared: Prepared): number | undefined {
    const budget = this.limitOf(prepared);
    return budget !== undefined && sizeFor(prepared.inspection) > budget ? budget : undefined;
  }

  open(live = this.dependencies.next.live): void {
    if (!live || this.review) return;
    const budget = this.exceededBudget(live);
    this.set({
      budget: budget === undefined ? Math.floor(sizeFor(live.inspection) / 2) : withHeadroom(budget, live.inspection),
      kept: [],
      summary: this.spareSummary,
    });
  }

  /** The provider's figures are in its own tokens, so the budget is scaled to ours. */
  openAfter({ limit, tokens }: NonNullable<Reply['tooLong']>, { inspection, window }: Prepared): void {
    const ours = sizeFor(inspection);
    const figures = [tokens && `counted ${figure(tokens)} tokens`, limit && `takes ${figure(limit)}`]
      .filter(Boolean)
      .join(', and ');
    const fitting = limit ? (Math.max(limit - window.reserve, limit / 2) * ours) / Math.max(ours, tokens ?? 0) : ours;
    if (fitting < ours) this.stated.set(inspection.model, Math.floor(fitting));
    this.set({
      budget: withHeadroom(Math.min(ours, fitting), inspection),
      kept: [],
      summary: this.review?.summary ?? this.spareSummary,
      reason: `The provider refused the prompt as too long${figures && `: it ${figures}`}.`,
    });
  }

  close(): void {
    this.dependencies.side.cancel('summary');
    this.spareSummary = this.review?.summary ?? this.spareSummary;
    this.set(undefined);
  }

  change(change: Partial<Review>): void {
    if (this.review) this.set({ ...this.review, ...change });
  }

  /** Takes the user's text for the summary. With none, the summary is rejected. */
  editSummary(text: string): void {
    const { summary } = this.review ?? {};
    this.spareSummary = undefined;
    this.change({ summary: summary && text.trim() ? { ...summary, text } : undefined });
  }

  plan(method: CompactionMethod, live: Live, review: Review): Promise<Plan> {
    const { environment, inspections } = this.dependencies;
    const { transcript, settings } = live;
    const measure = (compaction: Compaction) =>
      prepare(
        { ...transcript, choices: new Map([...transcript.choices, [compaction.id, compaction]]) },
        environment,
        inspections,
      );
    const question = transcript.turns.findLast(isQuestion);
    const recall = async (prompt: Prompt, tokens: number) => {
      if (question?.kind !== 'user') return undefined;
      const found = await recallsFor(question.id, prompt, tokens, {
        rank: (texts) => environment.retriever.rankTexts(question.text, texts),
        count: (texts) => environment.analyst.countTexts(settings.model, texts),
      });
      const choices = [...transcript.choices.values()];
      const earlier = withStoredRecalls(transcript.turns, compactionsIn(choices, transcript.turns)).filter(
        ({ id }) => id !== question.id,
      );
      return {
        tokens,
        question: question.id,
        digest: hashOf(question.text),
        found: asListings(found, earlier, choices),
      };
    };
    return planFor(method, {
      ...review,
      summary: summaryOf(review, live),
      now: live,
      turns: transcript.turns,
      measure,
      recall,
    });
  }

  invented({ text, removed }: { text: string; removed: readonly string[] }, { prompt }: Prepared): Promise<Fact[]> {
    const covered = new Set(removed);
    const original = prompt.filter(({ key }) => covered.has(key));
    return this.dependencies.environment.analyst.factsMissing(
      [text],
      [...textsOf(original), ...original.map(({ label }) => label)],
    );
  }

  /** One try. A summary that fails, is empty or saves nothing leaves the chat as it was, and the review says so. */
  async summarise(steer: string, policy?: HoldPolicy): Promise<void> {
    const live = await this.dependencies.next.settled();
    if (!live || !this.review) return;
    this.spareSummary = this.review.summary ?? this.spareSummary;
    this.change({ summary: undefined, problem: undefined });
    try {
      const { gone, summaryRoom, compaction } = await this.plan('summarise', live, this.review);
      if (!summaryRoom) return;
      const going = new Set(gone.filter((part) => !isRetrieved(part)).map(({ key }) => key));
      const text = await askModel(this.dependencies, {
        purpose: 'summary',
        notice: 'This asks the model for a summary. You can edit or reject it before it is used.',
        instruction: instructionFor(summaryRoom, steer),
        parts: live.prompt.filter(({ key }) => going.has(key)),
        policy,
      });
      if (text === undefined) return;
      if (!text) throw new InputError('The summary is empty.');
      const [length = 0] = await this.dependencies.environment.analyst.countTexts(live.settings.model, [text]);
      const replaced = sumOfTokens(partsOf(live.inspection).filter(({ key }) => going.has(key)));
      if (length >= replaced)
        throw new InputError(`The summary has ${figure(length)} tokens, and would replace only ${figure(replaced)}.`);
      const { removed } = compaction;
      this.change({ summary: { text, removed, of: markOfCovered(removed, live.prompt) } });
    } catch (error) {
      this.change({ problem: `${reasonOf(error)} The chat is unchanged.` });
    } finally {
      this.change({ summary: this.review?.summary ?? this.spareSummary });
    }
  }

  /** The compaction that accepting this method would make, if it is complete and changes something. */
  async proposal(method: CompactionMethod): Promise<Compaction | undefined> {
    const live = await this.dependencies.next.settled();
    if (!live || !this.review) return undefined;
    const plan = await this.plan(method, live, this.review);
    if (!plan.gone.length || plan.summaryRoom) return undefined;
    return plan.compaction.summary && plan.tokens >= sizeFor(live.inspection) ? undefined : plan.compaction;
  }

  async accept(compaction: Compaction): Promise<void> {
    this.dependencies.side.cancel('summary');
    this.review = undefined;
    this.spareSummary = undefined;
    await this.dependencies.choose(compaction);
  }

  /** Fits a request that is over its budget by the method that the user has set, or opens the review. */
  async fit(live: Live, policy: HoldPolicy): Promise<void> {
    const method = this.dependencies.environment.preferences().autoCompact;
    const budget = this.exceededBudget(live) ?? 0;
    this.open(live);
    if (!method || !this.review || live.obstacles.some(({ kind }) => kind !== 'finding')) return;
    this.change({ budget: withHeadroom(budget, live.inspection) });
    // A method that cannot make it fit would lose text for nothing.
    if ((await this.plan(method, live, { ...this.review, summary: undefined })).tokens > budget) return;
    if (method === 'summarise') {
      const earlier = this.review.summary;
      await this.summarise('', policy);
      // A summary that the user has left unaccepted is not accepted for them when a new one fails.
      if (earlier && this.review?.summary === earlier) return;
    }
    const compaction = await this.proposal(method);
    if (!compaction || (compaction.tokens?.after ?? 0) > budget) return;
    const { summary: text, removed } = compaction;
    const invented = text
      ? (await this.invented({ text, removed }, live)).slice(0, 8).map((fact) => fact.text)
      : undefined;
    await this.accept({ ...compaction, automatic: true, invented });
  }

  private set(review: Review | undefined): void {
    this.review = review;
    this.onChange();
  }
}

/** What the money was spent on. Logs are read one at a time, and only counts are kept from one to the next. */
import path from 'node:path';
import { counted } from '../shared/numbers';
import type { Log, SkipReason } from '../sources/logs/log';
import { readerOf } from '../sources/logs/readers';
import { countSkipped, type Skipped } from '../sources/logs/skipped';
import type { Project } from '../sources/settings/edits';
import { rememberFewTexts } from '../tokens/remembered';
import type { User } from '../workspace/workspace';
import { Habits, type Advice } from './advice/habits';
import { scopedRuleAdvice, sentTwiceAdvice } from './advice/instructions';
import { hugeOutputAdvice, readAgainAdvice } from './advice/outputs';
import { unusedAdvice } from './advice/unused';
import type { ChatOpening } from './measured-saving';
import type { CacheMiss } from './parts/cache-misses';
import { ChatCosts } from './parts/chat-costs';
import { byCost, PartRanking, type Amount, type PartCost } from './parts/part-costs';
import { totalsReport, type OnProgress, type Query, type ReadLog, type TotalsReport } from './totals-report';

export interface FullQuery extends Query {
  /** Whose settings advice is about. */
  readonly user: User;
  /** The folder of the chats that we captured, whose logs name none. */
  readonly root?: string;
  /** Values that are masked wherever they stand. */
  readonly secrets: readonly string[];
}

export interface AgentAdvice extends Advice {
  readonly agent: string;
  readonly project?: Project;
}

/** Its lists have the costliest first. */
export interface Report extends TotalsReport {
  readonly parts: readonly PartCost[];
  /** The bills less all the parts. It is below zero where more was counted than billed. */
  readonly unexplained: Amount;
  /** In words, what the logs lack. */
  readonly lacks: readonly string[];
  readonly misses: readonly CacheMiss[];
  readonly advice: readonly AgentAdvice[];
  /** For each chat, of its own parts and those of its sub-agents. */
  readonly costliestParts: ReadonlyMap<Log, PartCost>;
  readonly openings: readonly ChatOpening[];
}

const advisers = [unusedAdvice, sentTwiceAdvice, scopedRuleAdvice, hugeOutputAdvice, readAgainAdvice];

export async function fullReport(query: FullQuery, onProgress?: OnProgress): Promise<Report> {
  rememberFewTexts();
  const ranking = new PartRanking();
  const unexplained = { tokens: 0, cost: 0 };
  const lacks = new Set<string>();
  const misses: CacheMiss[] = [];
  const costliestParts = new Map<Log, PartCost>();
  const openings: ChatOpening[] = [];
  const allHabits = new Map<string, Habits>();
  let uncountedRounds = 0;

  function gather(costs: ChatCosts, top: Log): void {
    for (const part of costs.parts.values()) {
      ranking.add(part);
      const costliest = costliestParts.get(top);
      if (part.layer !== 'framing' && (!costliest || byCost(part, costliest) < 0)) costliestParts.set(top, part);
    }
    unexplained.tokens += costs.unexplained.tokens;
    unexplained.cost += costs.unexplained.cost;
    uncountedRounds += costs.uncountedRounds;
    for (const lack of costs.lacks) lacks.add(lack);
    for (const miss of costs.misses) misses.push(miss);

    const { agent } = top;
    const workspace = top.isOurs ? query.root : top.workspace;
    const project = workspace && path.isAbsolute(workspace) ? { workspace, user: query.user } : undefined;
    const habits = allHabits.get(`${agent} ${workspace}`) ?? new Habits(agent, project);
    allHabits.set(`${agent} ${workspace}`, habits);
    habits.add(costs, top);
    if (costs.opening && workspace && !costs.log.parent) {
      const { at, model, overhead } = costs.opening;
      openings.push({ agent, workspace, at, model, overhead });
    }
  }

  const readLog: ReadLog = async (log, top, ledger) => {
    const costs = new ChatCosts(log);
    const skipped: Skipped = {};
    const onSkipped = (reason: SkipReason) => countSkipped(skipped, reason);
    try {
      for await (const round of readerOf(log).roundsOf(log, { withText: true, onSkipped }))
        await costs.add(round, ledger.add(log, round));
    } finally {
      // What was read before a fault is in the totals, so it must be in the parts too.
      await costs.maskSecrets(query.secrets);
      gather(costs, top);
    }
    return skipped;
  };

  const totals = await totalsReport(query, onProgress, readLog);
  for (const habits of allHabits.values()) habits.addUsesBelow(allHabits.values());
  const advice = [...allHabits.values()].flatMap((habits) =>
    advisers
      .flatMap((adviser) => adviser(habits))
      .map((each) => ({ ...each, agent: habits.agent, project: habits.project })),
  );
  const uncounted = `The text of ${counted(uncountedRounds, 'round')} could not be counted, so those bills are unexplained.`;
  return {
    ...totals,
    notes: uncountedRounds ? [...totals.notes, uncounted] : totals.notes,
    parts: ranking.ranked(),
    unexplained,
    lacks: [...lacks],
    misses: misses.sort(byCost),
    advice: advice.sort(byCost),
    costliestParts,
    openings,
  };
}

import type { Usage } from '../formats/reply';
import { costsOf } from '../inspection/cost';
import type { Prices } from '../models/options';
import type { TokenKind } from '../shared/token-kinds';

export interface Totals extends Record<TokenKind, number> {
  rounds: number;
  /** In US dollars, of the rounds whose prices are known. */
  cost: number;
  readonly costs: Record<TokenKind, number>;
  unpricedRounds: number;
}

const zeros = () => ({ input: 0, cacheRead: 0, cacheWrite: 0, output: 0 });

/** It runs for every chat, where a spread is many times slower. */
export const noTotals = (): Totals => ({
  rounds: 0,
  input: 0,
  cacheRead: 0,
  cacheWrite: 0,
  output: 0,
  cost: 0,
  costs: zeros(),
  unpricedRounds: 0,
});

export function totalsOfRound(usage: Usage, prices: Prices | undefined): Totals {
  const { input, cached = 0, cacheWrite = 0, output = 0 } = usage;
  const costs = prices ? costsOf(usage, prices) : zeros();
  return {
    rounds: 1,
    input: input - cached - cacheWrite,
    cacheRead: cached,
    cacheWrite,
    output,
    cost: costs.input + costs.cacheRead + costs.cacheWrite + costs.output,
    costs,
    unpricedRounds: prices ? 0 : 1,
  };
}

export function addTotals(sum: Totals, more: Totals): Totals {
  sum.rounds += more.rounds;
  sum.cost += more.cost;
  sum.unpricedRounds += more.unpricedRounds;
  addKinds(sum, more);
  addKinds(sum.costs, more.costs);
  return sum;
}

/** It runs for every round, where a loop over the names is several times slower. */
function addKinds(sum: Record<TokenKind, number>, more: Record<TokenKind, number>): void {
  sum.input += more.input;
  sum.cacheRead += more.cacheRead;
  sum.cacheWrite += more.cacheWrite;
  sum.output += more.output;
}

export const inputOf = ({ input, cacheRead, cacheWrite }: Totals): number => input + cacheRead + cacheWrite;

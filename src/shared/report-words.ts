/** What a cost report says alike in the editor and in the terminal. */
import { counted, dollars, figure } from './numbers';

export const apiPricesNote = 'Costs are at API prices, whatever your plan.';

/** Rounds with no known price are never shown as free. */
export function costInWords({
  cost,
  rounds,
  unpricedRounds,
}: {
  cost: number;
  rounds: number;
  unpricedRounds: number;
}): string {
  if (!unpricedRounds) return dollars(cost);
  return unpricedRounds === rounds ? 'unpriced' : `over ${dollars(cost)}`;
}

/** Tokens that cost nothing have no known price. */
export const amountInWords = ({ tokens, cost }: { tokens: number; cost: number }): string =>
  tokens && !cost ? 'unpriced' : `${cost < 0 ? '−' : ''}${dollars(Math.abs(cost))}`;

export const sizeAndRoundsInWords = ({ size, rounds }: { size: number; rounds: number }): string =>
  `${figure(size)} tokens × ${counted(rounds, 'round')}`;

export function daysCovered(days: readonly { readonly name: string }[]): string {
  return [...new Set([days[0]?.name, days.at(-1)?.name])].join(' to ');
}

export const noAdviceInWords =
  'There is no advice. It needs a pattern whose fix is not yet in place, such as a tool that three chats in one folder were offered and none used, or commands that keep giving huge output.';

export const lacksInWords = (lacks: readonly string[]): string =>
  lacks.length ? `The log lacks ${new Intl.ListFormat('en-GB').format(lacks)}.` : '';

export const unexplainedInWords = (lacks: readonly string[]): string =>
  `This is the difference between the bill and our count. ${lacksInWords(lacks)}`.trim();

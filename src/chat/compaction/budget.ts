import { inputLimitOf } from '../../inspection/fit';
import { sumOfTokens, type Inspection } from '../../inspection/inspection';

/** The window less the reply's reserve, or the user's lower working limit. Unknown if there is neither. */
export function budgetOf(inspection: Inspection, workingLimit = Infinity): number | undefined {
  const budget = Math.min(inputLimitOf(inspection)?.tokens ?? Infinity, workingLimit);
  return budget === Infinity ? undefined : Math.max(0, budget);
}

/** Each compaction empties the provider's cache, so one frees a quarter of the room that the conversation has. */
export function withHeadroom(budget: number, { layers }: Inspection): number {
  const fixed = sumOfTokens(
    layers.filter(({ layer }) => ['system', 'instructions', 'tools', 'examples'].includes(layer)),
  );
  return Math.max(1, Math.floor(budget - Math.max(0, budget - fixed) / 4));
}

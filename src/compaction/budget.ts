import type { Inspection } from '../inspection/inspection';
import { familyOf } from '../models/billing';

/** The window less the reply's reserve, or the user's lower working limit. Unknown if there is neither. */
export function budgetOf(
  { window: { size = Infinity, reserve }, model }: Inspection,
  workingLimit = Infinity,
): number | undefined {
  const budget = Math.min(size - reserve, familyOf(model).mostInput ?? Infinity, workingLimit);
  return budget === Infinity ? undefined : Math.max(0, budget);
}

/** Each compaction empties the provider's cache, so one should leave room for several more rounds. */
export const withHeadroom = (budget: number): number => Math.floor(budget * 0.75);

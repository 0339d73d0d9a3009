/** A provider takes a breakpoint that comes too early without a word, and caches nothing. */
import { familyOf } from '../../../models/billing';
import { figure } from '../../../shared/numbers';
import { partsInOrder, sumOfTokens } from '../../inspection';
import type { Figures, Rule } from '../rule';

export const uncachedBreakpoint: Rule<Figures> = {
  id: 'uncached-breakpoint',
  severity: 'hint',
  find({ inspection }) {
    const { model, range, cacheMinutes, onlyExplicitBreakpoints } = inspection;
    const { kind, minimum = 0 } = familyOf(model).cache ?? {};
    // A breakpoint at the very end moves on as the conversation grows.
    if ((kind !== 'breakpoints' && !onlyExplicitBreakpoints) || cacheMinutes) return [];
    const parts = partsInOrder(inspection);
    const last = parts.findLastIndex((part) => part.cacheMinutes);
    const mostBefore = range[1] - sumOfTokens(parts.slice(last + 1));
    if (last < 0 || mostBefore >= minimum || inspection.accuracy === 'partial') return [];
    const message = `Nothing will be cached: ${model} caches from ${figure(minimum)} tokens on, and at most ${figure(mostBefore)} come before the last breakpoint.`;
    return [{ message, part: parts[last] }];
  },
};

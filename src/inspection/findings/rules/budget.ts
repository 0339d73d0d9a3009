/** Instructions and tools grow a little with each commit, and every request pays for them. */
import { figure } from '../../../shared/numbers';
import { partsOf } from '../../inspection';
import { compact, leaveOut } from '../fixes';
import type { Figures, Found, Rule } from '../rule';
import { largest, largestLayers } from '../words';

export const budget: Rule<Figures> = {
  id: 'budget',
  severity: 'error',
  find({ inspection, budgets }) {
    const total = { layer: 'total', title: 'The request', tokens: inspection.tokens, parts: undefined } as const;
    return [total, ...inspection.layers].flatMap(({ layer, title, tokens, parts }): Found[] => {
      const limit = budgets[layer] ?? Infinity;
      if (tokens <= limit) return [];
      const [part] = (parts ?? partsOf(inspection)).toSorted((a, b) => b.tokens - a.tokens);
      const message = `${parts ? `The layer ${title}` : title} has ${figure(tokens)} tokens, ${figure(tokens - limit)} over its budget of ${figure(limit)}. The largest: ${parts ? largest(parts) : largestLayers(inspection)}.`;
      const fixes = !parts
        ? [compact]
        : part && layer !== 'framing'
          ? [{ ...leaveOut(part), label: 'Leave out the largest' }]
          : [];
      return [{ message, part, about: layer, tokens: tokens - limit, fixes }];
    });
  },
};

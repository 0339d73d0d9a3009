/** Models recall less of a long prompt well before their window is full. */
import { figure } from '../../../shared/numbers';
import { compact } from '../fixes';
import type { Figures, Rule } from '../rule';
import { largestLayers } from '../words';

const longFrom = 32_000;

export const longContext: Rule<Figures> = {
  id: 'long-context',
  severity: 'hint',
  find({ inspection }) {
    const tokens = inspection.tokens - longFrom;
    const message = `Past ${figure(longFrom)} tokens, models begin to miss what a prompt says. The largest layers: ${largestLayers(inspection)}.`;
    return tokens > 0 ? [{ message, tokens, fixes: [compact] }] : [];
  },
};

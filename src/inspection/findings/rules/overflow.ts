/** A provider refuses a prompt that does not fit, and some local servers cut it in silence. */
import { familyOf } from '../../../models/billing';
import { figure } from '../../../shared/numbers';
import { compact } from '../fixes';
import type { Figures, Rule } from '../rule';

export const overflow: Rule<Figures> = {
  id: 'overflow',
  severity: 'error',
  find({ inspection: { model, window, tokens, expected = tokens } }) {
    const { size, reserve, free = 0 } = window;
    const { mostInput = Infinity } = familyOf(model);
    if (size !== undefined && free < 0) {
      const message = `The prompt and the ${figure(reserve)} tokens reserved for the reply exceed the window of ${figure(size)} by ${figure(-free)}. Leave something out${-free < reserve ? ', or lower the output limit' : ''}.`;
      return [{ message, tokens: -free, fixes: [compact] }];
    }
    const message = `The prompt exceeds the ${figure(mostInput)} tokens of input that ${model} takes. Leave something out.`;
    return size !== undefined && expected > mostInput
      ? [{ message, tokens: expected - mostInput, fixes: [compact] }]
      : [];
  },
};

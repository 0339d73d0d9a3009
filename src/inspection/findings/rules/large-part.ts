/** One large part is paid for in every round, and draws the model's attention from the rest. */
import { figure } from '../../../shared/numbers';
import { leaveOut, switchOff, trim } from '../fixes';
import type { Body, Rule } from '../rule';
import { opening } from '../words';

const leastTokens = 4000;
const leastShare = 0.25;

export const largePart: Rule<Body> = {
  id: 'large-part',
  severity: 'warning',
  find: ({ parts, tokens }) =>
    parts
      .filter((part) => part.tokens >= Math.max(leastTokens, tokens * leastShare) && !part.pinned)
      .filter(
        ({ layer, item }) =>
          layer !== 'message' && layer !== 'system' && ['text', 'result', 'tool'].includes(item.kind),
      )
      .map((part) => ({
        message: `${opening(part)} is ${Math.round((100 * part.tokens) / tokens)}% of the prompt, and its ${figure(part.tokens)} tokens are sent again in every later round.`,
        part,
        tokens: part.tokens,
        fixes: part.layer === 'tools' ? [switchOff([part])] : [trim(part), leaveOut(part)],
      })),
};

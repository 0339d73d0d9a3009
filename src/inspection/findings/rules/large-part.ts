/** One large part is paid for in every round, and draws the model's attention from the rest. */
import { figure } from '../../../shared/numbers';
import type { InspectedPart } from '../../inspection';
import { leaveOut, switchOff } from '../fixes';
import type { Body, Rule } from '../rule';
import { trim } from '../trim';
import { opening } from '../words';

const leastTokens = 4000;
const leastShare = 0.25;
const kept = { lines: 80, characters: 6000, limit: 'the limit for a large part, 80 lines or 6,000 characters' };

/** A command's verdict is at its end, and a document's subject at its start. */
function shorten(part: InspectedPart) {
  const isVerdict = part.layer === 'toolResults' && !/^(read|view|cat|fetch|search)/i.test(part.label);
  return trim(part, { ...kept, end: isVerdict ? 'last' : 'first' });
}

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
        fixes: part.layer === 'tools' ? [switchOff([part])] : [...shorten(part), leaveOut(part)],
      })),
};

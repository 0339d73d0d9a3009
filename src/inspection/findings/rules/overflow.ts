/** A provider refuses a prompt that does not fit, and some local servers cut it in silence. */
import { figure } from '../../../shared/numbers';
import { inputLimitOf, type InputLimit } from '../../fit';
import { partsOf, sumOfTokens, type Inspection } from '../../inspection';
import { compact } from '../fixes';
import { reachOf, type MeasuredPart } from '../reach';
import type { Figures, Found, Rule } from '../rule';
import { trim } from '../trim';
import { opening } from '../words';

/** For the mark of the cut, and the fence that closes the text. */
const markTokens = 25;
/** The rest of the room is left, so that the next few words do not overflow again. */
const usedShare = 0.97;

export const overflow: Rule<Figures> = {
  id: 'overflow',
  severity: 'error',
  find({ inspection }) {
    const { window, tokens, expected = tokens } = inspection;
    const limit = window.size === undefined ? undefined : inputLimitOf(inspection);
    if (!limit || expected <= limit.tokens) return [];
    const excess = expected - limit.tokens;
    const problem =
      limit.kind === 'window'
        ? `The prompt and the ${figure(window.reserve)} tokens reserved for the reply exceed ${limit.name} by ${figure(excess)}.`
        : `The prompt exceeds ${limit.name} by ${figure(excess)}.`;
    const orLower = limit.kind === 'window' && excess < window.reserve ? ', or lower the output limit' : '';
    const { cause = '', ...remedy } = remedyFor(inspection, limit, excess);
    return [{ message: `${problem}${cause} Leave something out${orLower}.`, about: '', tokens: excess, ...remedy }];
  },
};

/** An attachment is trimmed only if that is enough, and it is the first thing to try if compacting cannot be. */
function remedyFor(
  inspection: Inspection,
  limit: InputLimit,
  excess: number,
): Pick<Found, 'part' | 'fixes'> & { cause?: string } {
  const parts: MeasuredPart[] = partsOf(inspection);
  const part = parts.find(({ places, tokens }) => places && tokens >= limit.tokens / 4);
  if (!part) return { fixes: [compact] };
  const room = Math.floor((part.tokens - excess - markTokens) * usedShare);
  const trims = trim(part, { end: 'first', characters: reachOf(part, room), limit: limit.name });
  const compactable = parts.filter(({ layer, match }) => match ?? ['conversation', 'toolResults'].includes(layer));
  if (!trims.length || sumOfTokens(compactable) >= excess) return { fixes: [compact, ...trims] };
  return {
    part,
    cause: ` ${opening(part)} has ${figure(part.tokens)} tokens, and there is room for about ${figure(room)}.`,
    fixes: compactable.some(({ tokens }) => tokens) ? [...trims, compact] : trims,
  };
}

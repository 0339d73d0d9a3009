/** A model copies whatever its examples share, meant or not. */
import { remembered } from '../../../tokens/remembered';
import type { Body, Found, Piece, Rule } from '../rule';

const [leastExamples, leastLikeness] = [3, 0.6];

const wordsOf = remembered((text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu)));

function likeness(a: Piece, b: Piece): number {
  const [ours, theirs] = [wordsOf(a.text), wordsOf(b.text)];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  // Labels such as "yes" are meant to repeat.
  return Math.min(ours.size, theirs.size) < 4 ? 0 : shared / (ours.size + theirs.size - shared);
}

export const similarExamples: Rule<Body> = {
  id: 'similar-examples',
  severity: 'hint',
  find({ pieces }) {
    const sides = new Map<string, Piece[]>();
    for (const part of pieces) {
      const key = `${part.group?.id} ${part.role}`;
      if (part.layer === 'examples' && !sides.get(key)?.push(part)) sides.set(key, [part]);
    }
    const bySet = new Map<string | undefined, Found>();
    for (const [part, ...others] of sides.values()) {
      if (!part || others.length + 1 < leastExamples) continue;
      const mean =
        others.reduce((sum, each, index) => sum + likeness(each, others[index - 1] ?? part), 0) / others.length;
      const message = `The ${others.length + 1} ${part.role === 'assistant' ? 'answers' : 'questions'} of the examples${part.group ? ` “${part.group.label}”` : ''} share ${Math.round(100 * mean)}% of their words, and the model will copy that too. Vary them.`;
      if (mean >= leastLikeness) bySet.set(part.group?.id, { message, part, about: part.group?.id });
    }
    return [...bySet.values()];
  },
};

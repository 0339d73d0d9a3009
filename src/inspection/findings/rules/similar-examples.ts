/** A model copies whatever its examples share, meant or not. */
import { groupBy } from '../../../shared/lists';
import { remembered } from '../../../tokens/remembered';
import type { Body, ExaminedPart, Found, Rule } from '../rule';

const leastExamples = 3;
const leastLikeness = 0.6;

const wordsOf = remembered((text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu)));

function likeness(a: ExaminedPart, b: ExaminedPart): number {
  const ours = wordsOf(a.text);
  const theirs = wordsOf(b.text);
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  // Labels such as "yes" are meant to repeat.
  return Math.min(ours.size, theirs.size) < 4 ? 0 : shared / (ours.size + theirs.size - shared);
}

export const similarExamples: Rule<Body> = {
  id: 'similar-examples',
  severity: 'hint',
  find({ parts }) {
    const examples = parts.filter(({ layer }) => layer === 'examples');
    const sides = groupBy(examples, ({ group, role }) => `${group?.id} ${role}`);
    const bySet = new Map<string | undefined, Found>();
    for (const [part, ...others] of sides.values()) {
      if (others.length + 1 < leastExamples) continue;
      const mean =
        others.reduce((sum, each, index) => sum + likeness(each, others[index - 1] ?? part), 0) / others.length;
      const message = `The ${others.length + 1} ${part.role === 'assistant' ? 'answers' : 'questions'} of the examples${part.group ? ` “${part.group.label}”` : ''} share ${Math.round(100 * mean)}% of their words, and the model will copy that too. Vary them.`;
      if (mean >= leastLikeness) bySet.set(part.group?.id, { message, part, about: part.group?.id });
    }
    return [...bySet.values()];
  },
};

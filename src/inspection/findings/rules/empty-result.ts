/** A model reads an empty result as a failure, and tries again. */
import type { Body, Found, Rule } from '../rule';
import { opening } from '../words';

const nothing = /^[\s([<"']*(no (output|content|results?)|empty|none|null|undefined)?[\s.)\]>"']*$/i;

export const emptyResult: Rule<Body> = {
  id: 'empty-result',
  severity: 'hint',
  find: ({ parts }) =>
    parts.flatMap((part, index): Found[] => {
      const { item, text } = part;
      // An image or a file that a tool returns follows its text. An empty list is an answer.
      const hasMore = parts[index + 1]?.path?.startsWith(`${item.path}[`) ?? false;
      if (item.kind !== 'result' || hasMore || text.length > 40 || text.trim() === '[]' || !nothing.test(text))
        return [];
      return [
        {
          message: `${opening(part)} ${text.trim() ? `says only “${text.trim()}”` : 'is empty'}. Have the tool say what happened, and whether that is normal.`,
          part,
        },
      ];
    }),
};

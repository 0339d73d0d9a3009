/** A model reads an empty result as a failure, and tries again. */
import type { Body, ExaminedPart, Rule } from '../rule';
import { opening } from '../words';

const nothing = /^[\s([<"']*(no (output|content|results?)|empty|none|null|undefined)?[\s.)\]>"']*$/i;

function isEmptyResult({ item, text }: ExaminedPart, index: number, parts: readonly ExaminedPart[]): boolean {
  if (item.kind !== 'result' || text.length > 40) return false;
  // An image or a file that a tool returns follows its text. An empty list is an answer.
  const hasMore = parts[index + 1]?.path?.startsWith(`${item.path}[`) ?? false;
  return !hasMore && text.trim() !== '[]' && nothing.test(text);
}

export const emptyResult: Rule<Body> = {
  id: 'empty-result',
  severity: 'hint',
  find: ({ parts }) =>
    parts.filter(isEmptyResult).map((part) => {
      const said = part.text.trim();
      const message = `${opening(part)} ${said ? `says only “${said}”` : 'is empty'}. Have the tool say what happened, and whether that is normal.`;
      return { message, part };
    }),
};

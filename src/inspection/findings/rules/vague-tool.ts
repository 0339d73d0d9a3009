/** The description is all that tells a model what a tool does and when to use it. */
import { objectOf } from '../../../formats/json';
import type { Body, Found, Rule } from '../rule';
import { opening } from '../words';

const filler = new Set('a an the this for of to tool function helper use used call get gets'.split(' '));
const wordsOf = (text: string): string[] =>
  text
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** Whether it says next to nothing beyond the name. A script with no spaces is judged by its length. */
function saysLittle(name: string, description: string): boolean {
  if (description.length > (/^\p{ASCII}*$/u.test(description) ? 80 : 8)) return false;
  const named = new Set(wordsOf(name));
  const words = wordsOf(description);
  return words.length <= 3 && words.filter((word) => !filler.has(word) && !named.has(word)).length < 2;
}

export const vagueTool: Rule<Body> = {
  id: 'vague-tool',
  severity: 'hint',
  find: ({ parts }) =>
    parts
      .filter(({ tool }) => tool)
      .flatMap((part): Found[] => {
        const { item } = part;
        if (item.kind !== 'tool' || item.type === 'hosted') return [];
        const description = item.description.trim();
        const bare = Object.entries(objectOf(objectOf(item.schema).properties))
          .filter(
            ([name, input]) =>
              !['description', 'enum', 'const', '$ref', 'properties'].some((field) => objectOf(input)[field]) &&
              !wordsOf(description).includes(name.toLowerCase()) &&
              !description.includes(name),
          )
          .map(([name]) => name);
        const faults = [
          saysLittle(item.name, description) &&
            `${description ? `is described only as “${description}”` : 'has no description'}, so the model must guess what it does and when to use it`,
          bare.length && `does not describe its input${bare.length > 1 ? 's' : ''} ${bare.slice(0, 5).join(', ')}`,
        ].filter(Boolean);
        return faults.length ? [{ message: `${opening(part)} ${faults.join('. It also ')}.`, part }] : [];
      }),
};

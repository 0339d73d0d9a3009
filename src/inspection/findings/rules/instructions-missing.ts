/** Agents cut a long instruction file without a word, and the rules at its end are never read. */
import type { Body, Rule } from '../rule';

export const instructionsMissing: Rule<Body> = {
  id: 'instructions-missing',
  severity: 'warning',
  find: ({ arrivals }) =>
    arrivals.flatMap(({ file, path, missing }) => {
      if (!missing) return [];
      const [line, lastLine] = missing;
      const message = `${path} is cut at line ${line}: the model does not read ${line === lastLine ? 'all of that line' : `lines ${line} to ${lastLine}`} as the file now has ${line === lastLine ? 'it' : 'them'}.`;
      return { message, about: path, place: { file, path, line, lastLine } };
    }),
};

/** Agents cut a long instruction file without a word, and the rules at its end are never read. */
import type { Body, Rule } from '../rule';

const mostListed = 5;

export const instructionsMissing: Rule<Body> = {
  id: 'instructions-missing',
  severity: 'warning',
  find: ({ arrivals }) =>
    arrivals.flatMap(({ file, path, missing, alsoMissing = [] }) =>
      (missing ? [missing, ...alsoMissing] : []).slice(0, mostListed).map(([line, lastLine], index) => {
        const message = `${path} is cut at line ${line}: the model does not read ${line === lastLine ? 'all of that line' : `lines ${line} to ${lastLine}`} as the file now has ${line === lastLine ? 'it' : 'them'}.`;
        return { message, about: index ? `${path}/${index}` : path, place: { file, path, line, lastLine } };
      }),
    ),
};

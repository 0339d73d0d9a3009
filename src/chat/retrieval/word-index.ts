/** Each file has a small index of its own, so a change to one file touches nothing else and saving is a plain copy. */
import { textOfRange, type Range } from './passages';
import { termsOf } from './words';

export interface WordIndex {
  /** Below its workspace folder. */
  readonly path: string;
  readonly ranges: readonly Range[];
  /** How many terms each passage has. */
  readonly lengths: readonly number[];
  /** Scales the file's scores. */
  readonly weight: number;
  readonly pathTerms: readonly number[];
  /** Rows of a term, a passage, and how often the term occurs there, in the order of the terms. */
  readonly rows: Uint32Array;
}

export function indexWords(path: string, lines: readonly string[], ranges: readonly Range[]): WordIndex {
  const occurrences = new Map<number, number[]>();
  let size = 0;
  const lengths = ranges.map((range, passage) => {
    const terms = termsOf(textOfRange(lines, range));
    for (const term of terms) {
      const found = occurrences.get(term);
      if (found?.[found.length - 2] === passage) found[found.length - 1] = (found[found.length - 1] ?? 0) + 1;
      else {
        size += 3;
        if (found) found.push(passage, 1);
        else occurrences.set(term, [passage, 1]);
      }
    }
    return terms.length;
  });
  const rows = new Uint32Array(size);
  let row = 0;
  for (const term of Uint32Array.from(occurrences.keys()).sort()) {
    const found = occurrences.get(term) ?? [];
    for (let at = 0; at < found.length; at += 2) {
      rows[row++] = term;
      rows[row++] = found[at] ?? 0;
      rows[row++] = found[at + 1] ?? 0;
    }
  }
  return { path, ranges, lengths, weight: weightOf(path), pathTerms: termsOf(path.replace(/\.\w+$/, '')), rows };
}

/** Declarations and tests repeat the names in the code that a question is usually about. */
function weightOf(path: string): number {
  if (/\.d\.[cm]?ts$/.test(path)) return 0.5;
  return /(^|[/._-])(tests?|specs?)([/._-]|$)/i.test(path) ? 0.8 : 1;
}

export function occurrencesOf({ rows }: WordIndex, term: number): { passage: number; count: number }[] {
  let low = 0;
  let high = rows.length / 3;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((rows[middle * 3] ?? 0) < term) low = middle + 1;
    else high = middle;
  }
  const found = [];
  for (let at = low * 3; rows[at] === term; at += 3)
    found.push({ passage: rows[at + 1] ?? 0, count: rows[at + 2] ?? 0 });
  return found;
}

/** The paths, names, numbers and error texts that one text has and another lacks. It compares words, not meaning. */

export interface Fact {
  readonly kind: 'error' | 'path' | 'name' | 'number';
  readonly text: string;
  /** The sentence or line in which it first stands. */
  readonly sentence: string;
}

const segment = String.raw`[\p{L}\p{N}_@.-]{1,60}`;
const pattern = new RegExp(
  [
    String.raw`(?<error>\b(?:\w{0,40}(?:Error|Exception)|error|fatal|panic)(?: \w{1,12}\d)?: [^\n]{3,120}|\bE[A-Z]{4,20}\b|(?<=(?:error|fail)\w{0,3}[ :a-z]{1,12}["“])[^"”\n]{8,120}(?=["”]))`,
    String.raw`(?<![\p{L}\p{N}_@./-])(?!e\.g\b|i\.e\b)(?<path>${[
      String.raw`(?:https?:\/)?[\p{L}\p{N}_@./-]{0,200}[\p{L}_][\p{L}\p{N}_-]{0,60}\.[a-z][a-z\d]{0,7}\b(?![(.]\w)`,
      String.raw`(?<![<:])(?:\.{0,2}\/|${segment}\/(?=${segment}\/))\p{L}(?:${segment}\/){0,12}${segment}(?<!\.)`,
      String.raw`(?<![)\]])\.[a-z][a-z-]{2,20}\b(?!\()`,
    ].join('|')})`,
    String.raw`(?<![\p{L}\p{N}_.])(?<number>v?\d(?:[.,:/-]?\d){1,40}|(?<=\p{L} )\d(?!\w))`,
    String.raw`(?<![\p{L}\p{N}_])(?<name>[\p{L}_][\p{L}\p{N}_]{2,80})`,
  ].join('|'),
  'gu',
);

/** Words that often open a sentence. Any other capitalised word is taken for a name. */
const openers = new Set(
  `about add after again all also although and another any are ask assistant based because before both but call can cannot
  certainly change check could create did does don done each earlier either even every file finally find first fix for
  from give great had has have hello her here his how however instead its just keep key last later let look make many may
  maybe more most next none not note nothing now okay once one only open other our overall please read run second see
  several she should show since some still such summary sure tell thank thanks that the their then there these they
  third this those three topics try two until use user was were what when where whether which while who why will with
  would write yes yet you your absolutely alright down good got hey noted right sing sorry understood well`.split(
    /\s+/,
  ),
);
const wordPattern = /(?!v\d)[\p{L}_][\p{L}\p{N}_]*|\d+(?:[.,:/-]\d+)*/gu;
const plain = (word: string) =>
  word
    .toLowerCase()
    .replace(/^v(?=\d)/, '')
    .replace(/,(?=\d{3})/g, '')
    .replace(/(?<=\p{L}{3})s$/u, '');
const longestSentence = 240;
const mostFacts = 500;

function sentenceAround(text: string, start: number, end: number): string {
  const before = text.slice(Math.max(0, start - longestSentence / 2), start);
  const after = text.slice(end, end + longestSentence / 2);
  return `${before.split(/\n|(?<=[.!?])\s/).at(-1)}${text.slice(start, end)}${after.split(/\n|(?<=[.!?])\s/)[0]}`.trim();
}

function isName(word: string, before: string): boolean {
  if (/\p{Ll}\p{Lu}|\p{L}_\p{L}/u.test(word) || before.endsWith('`')) return true;
  if (!/^\p{Lu}/u.test(word) || openers.has(word.toLowerCase())) return false;
  const opensSentence = /(^|[\n!?:]|(?<!\b(Dr|Mrs?|Ms|Prof))\.)[\s*#>"“-]*$/.test(before);
  return !opensSentence || !/\p{L}{3}(ed|ing|ions?|ments?|ally|ous)$/u.test(word);
}

/** A path is also known by each of its endings, and without the line number or full stop that follows it. */
function pathEndings(run: string): string[] {
  if (run.length > 300 || !/[./]/.test(run)) return [];
  const path = run.replace(/(:[\d:-]*)?\.*$/, '');
  return [path, ...Array.from(path.matchAll(/[/:]/g), ({ index }) => path.slice(index + 1))];
}

/** The facts of `texts`, in their order, that none of `others` has. It stops at 500. */
export function factsMissing(texts: readonly string[], others: readonly string[]): Promise<Fact[]> {
  const other = others.join('\n');
  const known = new Set(Array.from(other.matchAll(wordPattern), ([word]) => plain(word)));
  const paths = new Set(other.match(/[\p{L}\p{N}_@./:-]+/gu)?.flatMap(pathEndings));
  const seen = new Set<string>();
  let errors = 0;
  const missing: Fact[] = [];
  for (const whole of texts) {
    // The line numbers of a file that was read are no facts.
    const text = whole.replace(/^\d+\t/gm, '');
    for (const { 0: found, index, groups = {} } of text.matchAll(pattern)) {
      if (missing.length === mostFacts) return Promise.resolve(missing);
      const kind = (['error', 'path', 'number'] as const).find((each) => groups[each]) ?? 'name';
      if (seen.has(found) || (kind === 'name' && !isName(found, text.slice(Math.max(0, index - 8), index)))) continue;
      seen.add(found);
      // Each error text is a search of the whole.
      if (kind === 'error' && ++errors > mostFacts) continue;
      const isThere =
        kind === 'error' ? other.includes(found) : kind === 'path' ? paths.has(found) : known.has(plain(found));
      if (!isThere) missing.push({ kind, text: found, sentence: sentenceAround(text, index, index + found.length) });
    }
  }
  return Promise.resolve(missing);
}

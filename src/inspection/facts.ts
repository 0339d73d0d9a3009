/** The paths, names, numbers and error texts that one text has and another lacks. It compares words, not meaning. */

export interface Fact {
  readonly kind: 'error' | 'path' | 'name' | 'number';
  readonly text: string;
  /** The sentence or line in which it first stands. */
  readonly sentence: string;
}

const pattern = new RegExp(
  [
    String.raw`(?<error>\b(?:\w{0,40}(?:Error|Exception)|error|fatal|panic)(?: \w{1,12}\d)?: [^\n]{3,120}|\bE[A-Z]{4,20}\b)`,
    String.raw`(?<![\p{L}\p{N}_@./-])(?!e\.g\b|i\.e\b)(?<path>(?:https?:\/)?[\p{L}\p{N}_@./-]{0,200}[\p{L}_][\p{L}\p{N}_-]{0,60}\.[a-z][a-z\d]{0,7}\b(?![(.]\w))`,
    String.raw`(?<![\p{L}\p{N}_.])(?<number>\d(?:[.,:/-]?\d){1,40})`,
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
  would write yes yet you your`.split(/\s+/),
);
const wordPattern = /[\p{L}_][\p{L}\p{N}_]*|\d+(?:[.,:/-]\d+)*/gu;
const plain = (word: string) =>
  word
    .toLowerCase()
    .replace(/,(?=\d{3})/g, '')
    .replace(/(?<=\p{L}{3})s$/u, '');
const longestSentence = 240;
const mostFacts = 500;

function sentenceAround(text: string, start: number, end: number): string {
  const [before, after] = [
    text.slice(Math.max(0, start - longestSentence / 2), start),
    text.slice(end, end + longestSentence / 2),
  ];
  return `${before.split(/\n|(?<=[.!?])\s/).at(-1)}${text.slice(start, end)}${after.split(/\n|(?<=[.!?])\s/)[0]}`.trim();
}

function isName(word: string, before: string): boolean {
  if (/\p{Ll}\p{Lu}|\p{L}_\p{L}/u.test(word) || before.endsWith('`')) return true;
  if (!/^\p{Lu}/u.test(word) || openers.has(word.toLowerCase())) return false;
  const opensSentence = /(^|[\n.!?:])[\s*#>"“-]*$/.test(before);
  return !opensSentence || !/\p{L}{3}(ed|ing|ions?|ments?|ally|ous)$/u.test(word);
}

/** The facts of `texts`, in their order, that none of `others` has. It stops at 500. */
export function factsMissing(texts: readonly string[], others: readonly string[]): Promise<Fact[]> {
  const other = others.join('\n');
  const known = new Set(Array.from(other.matchAll(wordPattern), ([word]) => plain(word)));
  const seen = new Set<string>();
  const missing: Fact[] = [];
  for (const whole of texts) {
    // The line numbers of a file that was read are no facts.
    const text = whole.replace(/^\d+\t/gm, '');
    for (const { 0: found, index, groups = {} } of text.matchAll(pattern)) {
      if (missing.length === mostFacts) return Promise.resolve(missing);
      const kind = (['error', 'path', 'number'] as const).find((each) => groups[each]) ?? 'name';
      if (seen.has(found) || (kind === 'name' && !isName(found, text.slice(Math.max(0, index - 8), index)))) continue;
      seen.add(found);
      const isThere = kind === 'name' || kind === 'number' ? known.has(plain(found)) : other.includes(found);
      if (!isThere) missing.push({ kind, text: found, sentence: sentenceAround(text, index, index + found.length) });
    }
  }
  return Promise.resolve(missing);
}

/** Text to search terms. A term is the hash of a word's stem, so an index holds none of the text. */
import { stemmer } from 'stemmer';

/** Words that say nothing of a question's subject. */
const idle = new Set(
  `a about again all also am an and any are as at be been being but by can could did do does doing for from had has have
  he her here hers him his how i if in into is it its just me more my no nor not now of on one or our out she should so
  some than that the their them then there these they this those to too us very was we were what when where which while
  who whom why will with would you your s t m d ll re ve don doesn didn isn
  above after before below between down each over such under up`.split(/\s+/),
);

/** Words of conversation. They can rank a passage, but a match of these alone does not make it fit. */
const chatty = `add ahead bug change code continue describe explain file find fix get give go good great happen hello help
  hey hi know let like look make mean need new ok okay please project show sure tell thank thing think try use want way
  work write yes
  actually another answer better bit brief briefly clarify codebase detail elaborate else example further little longer
  much next only other really repo repository right say see shorter simpler something still summarise summarize wrong`;

const runs = /[\p{L}\p{M}\p{N}_]+/gu;
const unspaced = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}`;
const pieces = new RegExp(
  String.raw`[${unspaced}]{1,2}|\p{Lu}+(?!\p{Ll})\p{N}*|\p{Lu}?[^\p{Lu}\p{N}_${unspaced}]+\p{N}*|\p{N}+`,
  'gu',
);
const pairs = new RegExp(`(?=([${unspaced}]{2}))`, 'gu');
/** A longer run of Latin letters is a hash or encoded data. */
const encoded = /^\w{80}/;

/** `parseHTTPHeader` is three words. Scripts without spaces are cut into pairs of characters. */
function wordsIn(run: string): string[] {
  if (encoded.test(run)) return [];
  const plain = run
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
  return [
    ...new Set([...(plain.match(pieces) ?? []), ...Array.from(plain.matchAll(pairs), ([, pair = '']) => pair)]),
  ].map((word) => word.toLowerCase());
}

/** FNV-1a. */
export function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

/** An identifier's words, and the identifier whole. */
function searchWords(run: string): string[] {
  const words = wordsIn(run);
  return [...words.filter((word) => !idle.has(word)), ...(words.length > 1 ? [words.join('')] : [])];
}

const termOf = (word: string) => hashOf(stemmer(word));
const chattyTerms = new Set(chatty.split(/\s+/).map(termOf));
const remembered = new Map<string, number[]>();

/** Every term of a text, with repeats. */
export function termsOf(text: string): number[] {
  if (remembered.size > 200_000) remembered.clear();
  const terms: number[] = [];
  for (const run of text.match(runs) ?? []) {
    let known = remembered.get(run);
    if (!known) remembered.set(run, (known = searchWords(run).map(termOf)));
    for (const term of known) terms.push(term);
  }
  return terms;
}

export interface QueryTerm {
  readonly term: number;
  readonly word: string;
  readonly isSubject: boolean;
}

const mostQueryTerms = 200;

export function queryTerms(question: string): QueryTerm[] {
  const words = new Map((question.match(runs) ?? []).flatMap(searchWords).map((word) => [termOf(word), word]));
  return [...words]
    .slice(0, mostQueryTerms)
    .map(([term, word]) => ({ term, word, isSubject: !chattyTerms.has(term) && !/^\d{1,2}$/.test(word) }));
}

/** Code as plain words, which a sentence model reads better and in fewer tokens. */
export const spokenForm = (text: string): string => (text.match(runs) ?? []).flatMap(wordsIn).join(' ');

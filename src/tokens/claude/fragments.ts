/**
 * Cuts a normalised text where none of Claude's pieces can cross: into words, runs of white space, and the stretches
 * between them. A word always has a marker at each end. A stretch has one only where a symbol meets a space. A single
 * space between two markers is implied by them, and costs nothing.
 */
import { markers } from './markers';

const kinds = { none: 0, letter: 1, space: 2, symbol: 3, other: 4 };

/** The letters of Chinese and Korean, with the marks that repeat them, are not gathered into words. */
const ideograph =
  /[\u3005\u3006\u3031-\u3035\u303b\u303c\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufa6d\ufa70-\ufad9]/;
/** Newer than the Unicode that the vocabularies were measured with, so they count as unassigned on every Node. */
const recentLetter = /[\u088f\u0c5c\u0cdc\ua7cc-\ua7cf\ua7d2\ua7d4\ua7da-\ua7dc\ua7f1]/;
/** Also marks that are part of a letter, two of Hebrew's that Node does not know, runic and Roman numerals, and circled letters. */
const letter = /[\p{L}\u05c8\u05c9\u16ee-\u16f0\u2160-\u2188\u24b6-\u24e9\ua6e6-\ua6ef]|(?=\p{M})\p{Alphabetic}/u;
/** ASCII digits and the punctuation of Chinese and Japanese take no markers. */
const symbol = /(?![0-9]|[\u3001-\u3029\u3030-\u303f])[\p{P}\p{S}\p{M}\p{Nd}\p{No}\p{Cf}\p{Cn}]/u;

function kindOf(character: string): number {
  if (/[\t\n \u3000]/.test(character)) return kinds.space;
  if (ideograph.test(character)) return kinds.other;
  if (recentLetter.test(character)) return kinds.symbol;
  if (letter.test(character)) return kinds.letter;
  return symbol.test(character) ? kinds.symbol : kinds.other;
}

/** By UTF-16 unit, filled as they are met. Both halves of an astral character, such as an emoji, are `other`. */
const knownKinds = new Uint8Array(0x10000);

function kindAt(text: string, index: number): number {
  if (index < 0 || index >= text.length) return kinds.none;
  const code = text.charCodeAt(index);
  return (knownKinds[code] ||= kindOf(text.charAt(index)));
}

const isInStretch = (kind: number) => kind === kinds.symbol || kind === kinds.other;

function endOfRun(text: string, from: number, kind: number): number {
  let end = from;
  while (kindAt(text, end) === kind) end++;
  return end;
}

const contractions = new Set(['s', 't', 'd', 'm', 'll', 're', 've']);

/** Where a stretch ends with the apostrophe of "it's" or "we'll", the letters are part of it. */
function endOfContraction(text: string, end: number): number | undefined {
  if (text[end - 1] !== "'" || kindAt(text, end - 2) === kinds.symbol) return undefined;
  const wordEnd = endOfRun(text, end, kinds.letter);
  return contractions.has(text.slice(end, wordEnd)) ? wordEnd : undefined;
}

/**
 * A stretch is given with its markers. A word is given as it is written, which is quicker to look up, and `spelling`
 * adds them. `index` is where the fragment's own characters begin.
 */
type Visit = (fragment: string, index: number, followsImpliedSpace: boolean) => void;

export function eachFragment(text: string, visit: Visit): void {
  let lastMarkedEnd = -1;
  for (let from = 0; from < text.length;) {
    const start = endOfRun(text, from, kinds.space);
    const kind = kindAt(text, start);
    const isOpeningQuote = text[start] === "'" && kindAt(text, start + 1) === kinds.letter;
    const opens = kind === kinds.letter || (kind === kinds.symbol && text[start - 1] === ' ' && !isOpeningQuote);
    const isImplied = opens && lastMarkedEnd === from && start === from + 1 && text[from] === ' ';
    if (start > from && !isImplied) visit(text.slice(from, start), from, false);
    if (kind === kinds.none) return;

    let end = start;
    if (kind === kinds.letter) {
      end = endOfRun(text, start, kinds.letter);
      lastMarkedEnd = end;
      visit(text.slice(start, end), start, isImplied);
    } else {
      while (isInStretch(kindAt(text, end))) end++;
      const contracted = endOfContraction(text, end);
      const meetsOneSpace = text[end] === ' ' && text[end + 1] !== ' ';
      const closes = contracted !== undefined || (meetsOneSpace && kindAt(text, end - 1) === kinds.symbol);
      end = contracted ?? end;
      if (closes) lastMarkedEnd = end;
      visit(
        (opens ? markers.wordStart : '') + text.slice(start, end) + (closes ? markers.wordEnd : ''),
        start,
        isImplied,
      );
    }
    from = end;
  }
}

/** A word that begins with a small letter, has a capital after one, or has the capital sharp s. */
const keepsItsCase = /^[a-z]|[a-z][A-Z]|ẞ/;

/** A fragment as the vocabulary spells it. */
export function spelling(fragment: string, marksAllCapitals: boolean): string {
  if (kindAt(fragment, 0) !== kinds.letter) return fragment;
  const marked = (word: string) => markers.wordStart + word + markers.wordEnd;
  if (keepsItsCase.test(fragment)) return marked(fragment);
  const letters = Array.from(fragment);
  // Lowered one by one, as a whole word would end in Greek's final sigma.
  const lowered = letters.map(lower);
  const capitals = letters.filter((each, index) => lowered[index] !== each && /\p{Uppercase}/u.test(each));
  if (marksAllCapitals && letters.length >= 4 && capitals.length === letters.length)
    return markers.allCapitals + marked(lowered.join(''));
  const isCapitalised = capitals.length === 1 && capitals[0] === letters[0];
  return isCapitalised ? markers.capitalised + marked(lowered.join('')) : marked(fragment);
}

/** Claude does not take the dotted İ and the theta symbol for capitals. */
const lower = (character: string) => (character === 'İ' || character === 'ϴ' ? character : character.toLowerCase());

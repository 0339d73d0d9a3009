/**
 * tiktoken behind a split into the pieces that its own pattern would make, with each piece's tokens remembered.
 * Source text repeats its pieces, so most of a prompt is looked up and not encoded again.
 */
import { Tiktoken } from 'tiktoken/lite';
import type { Encoding } from '../models/billing';
import { remembered } from './remembered';

interface Total {
  readonly tokens: number;
  /** Whether an unbroken run was too long to encode whole, which can move the count by a few tokens. */
  readonly split: boolean;
}

export type Weight = (token: string) => number;

export interface Tokenizer {
  /** The number of tokens, or the sum of their weights. It is remembered by the text. */
  total(text: string, weight?: Weight): Total;
  /** For each token, the index of the character that holds its first byte. */
  starts(text: string): number[];
}

/** Whether the two sides of an index have the tokens apart that they have together. */
export const isSeam = (text: string, index: number): boolean =>
  text[index - 1] === '\n' && !/[\p{White_Space}/]/u.test(text.charAt(index));

/** Encoding takes time quadratic in a piece's length, so longer runs are cut here. Other characters take more bytes. */
const longestRun = { ascii: 500, other: 200 };
const mostRememberedPieces = 500_000;

const vocabularies = {
  o200k_base: () => import('tiktoken/encoders/o200k_base.json'),
  cl100k_base: () => import('tiktoken/encoders/cl100k_base.json'),
};
const loaded: Partial<Record<Encoding, Promise<Tokenizer>>> = {};

export function loadTokenizer(encoding: Encoding): Promise<Tokenizer> {
  return (loaded[encoding] ??= vocabularies[encoding]().then(({ default: vocabulary }) =>
    tokenizerOver(new Tiktoken(vocabulary.bpe_ranks, {}, vocabulary.pat_str), vocabulary.pat_str),
  ));
}

function tokenizerOver(encoder: Tiktoken, rustPattern: string): Tokenizer {
  const pattern = new RegExp(piecePattern(rustPattern, longestRun.other), 'yu');
  // Unicode's classes are several times slower to match than ASCII's, and most lines need only those.
  const asciiPattern = new RegExp(asciiOnly(piecePattern(rustPattern, longestRun.ascii)), 'y');

  function eachPiece(text: string, visit: (piece: string, index: number, isAscii: boolean) => void): void {
    for (const [from, to, isAscii] of stretchesOf(text)) {
      const stretch = text.slice(from, to);
      const splitter = isAscii ? asciiPattern : pattern;
      splitter.lastIndex = 0;
      for (let at = 0; splitter.test(stretch); at = splitter.lastIndex)
        visit(stretch.slice(at, splitter.lastIndex), from + at, isAscii);
    }
  }

  const offsetsOf = byPiece((piece) => tokenOffsets(encoder, piece));
  const totals = new Map<Weight | undefined, (text: string) => Total>();

  function totalling(weight: Weight | undefined): (text: string) => Total {
    const valueOf = byPiece((piece) =>
      weight
        ? offsetsOf(piece).reduce((sum, start, index, all) => sum + weight(piece.slice(start, all[index + 1])), 0)
        : encoder.encode_ordinary(piece).length,
    );
    return remembered((text) => {
      let tokens = 0;
      let split = false;
      eachPiece(text, (piece, _, isAscii) => {
        tokens += valueOf(piece);
        split ||= piece.length >= (isAscii ? longestRun.ascii : longestRun.other);
      });
      return { tokens, split };
    });
  }

  return {
    total(text, weight) {
      const total = totals.get(weight) ?? totalling(weight);
      totals.set(weight, total);
      return total(text);
    },
    starts(text) {
      const starts: number[] = [];
      eachPiece(text, (piece, index) => offsetsOf(piece).forEach((offset) => starts.push(index + offset)));
      return starts;
    },
  };
}

function byPiece<T>(compute: (piece: string) => T): (piece: string) => T {
  const values = new Map<string, T>();
  return (piece) => {
    let value = values.get(piece);
    if (value !== undefined) return value;
    if (values.size === mostRememberedPieces) values.clear();
    // V8 copies a short slice, and a long one would keep the text that it was cut from.
    values.set(piece.length < 13 ? piece : structuredClone(piece), (value = compute(piece)));
    return value;
  };
}

/** Cuts a text at seams into stretches that are all ASCII, and the lines between them that are not. */
function* stretchesOf(text: string): Generator<[from: number, to: number, isAscii: boolean]> {
  const foreign = /[^\0-\x7f]/g;
  const seam = /\n(?=[!-.0-~])/g;
  let from = 0;
  for (let found; (found = foreign.exec(text)); foreign.lastIndex = from) {
    let start = found.index;
    while (start > from && !isSeam(text, start)) start--;
    seam.lastIndex = found.index;
    const end = seam.test(text) ? seam.lastIndex : text.length;
    yield [from, start, true];
    yield [start, end, false];
    from = end;
  }
  yield [from, text.length, true];
}

function asciiOnly(source: string): string {
  const members: Record<string, string> = { L: 'A-Za-z', Lu: 'A-Z', Ll: 'a-z', N: '0-9', White_Space: '\\t-\\r ' };
  const inside = (set: string) => set.replace(/\\p\{(\w+)\}/g, (_, name: string) => members[name] ?? '');
  return source.replace(/\[[^\]]*\]|\\([pP])\{\w+\}/g, (whole, letter?: string) =>
    letter ? `[${letter === 'P' ? '^' : ''}${inside(whole.replace('P', 'p'))}]` : inside(whole),
  );
}

function tokenOffsets(encoder: Tiktoken, piece: string): number[] {
  const tokens = encoder.encode_ordinary(piece);
  if (tokens.length === 1) return [0];
  const characterOfByte: number[] = [];
  let index = 0;
  for (const character of piece) {
    for (let bytes = Buffer.byteLength(character); bytes > 0; bytes--) characterOfByte.push(index);
    index += character.length;
  }
  let byte = 0;
  return Array.from(tokens, (token) => {
    const offset = characterOfByte[byte] ?? 0;
    byte += encoder.decode_single_token_bytes(token).length;
    return offset;
  });
}

/** Rewrites tiktoken's Rust pattern for JavaScript, whose `\s` differs and which has no `(?i:…)`. */
function piecePattern(rustPattern: string, longest: number): string {
  const eitherCase = (letter: string) => `[${letter}${letter.toUpperCase()}${letter === 's' ? 'ſ' : ''}]`;
  return rustPattern
    .replace(/\(\?i:([^)]*)\)/g, (_, group: string) => `(?:${group.replace(/[a-z]/g, eitherCase)})`)
    .replaceAll('\\s', '\\p{White_Space}')
    .replaceAll('\\S', '\\P{White_Space}')
    .replaceAll('+', `{1,${longest}}`)
    .replaceAll('*', `{0,${longest}}`);
}

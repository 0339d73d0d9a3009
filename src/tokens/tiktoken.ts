/**
 * tiktoken behind a split into the pieces that its own pattern would make, with each piece's tokens remembered.
 * Source text repeats its pieces, so most of a prompt is looked up and not encoded again.
 */
import { Tiktoken } from 'tiktoken/lite';
import { byPiece, remembered } from './remembered';
import { isSeam } from './seam';
import type { Tokenizer } from './tokenizer';

/** Encoding takes time quadratic in a piece's length, so longer runs are cut here. Other characters take more bytes. */
const longestRun = { ascii: 500, other: 200 };

interface Ranks {
  readonly bpe_ranks: string;
  readonly pat_str: string;
}

/** `moreCuts` matches the places inside a piece where a token begins although tiktoken has none. */
export function tiktokenOver({ bpe_ranks: ranks, pat_str: rustPattern }: Ranks, moreCuts?: RegExp): Tokenizer {
  const encoder = new Tiktoken(ranks, {}, rustPattern);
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

  const offsetsOf = byPiece((piece) => {
    const offsets = tokenOffsets(encoder, piece);
    const cuts = moreCuts ? Array.from(piece.matchAll(moreCuts), ({ index }) => index) : [];
    return [...offsets, ...cuts.filter((cut) => !offsets.includes(cut))].sort((one, other) => one - other);
  });
  const countOf = byPiece((piece) => (moreCuts ? offsetsOf(piece) : encoder.encode_ordinary(piece)).length);

  return {
    total: remembered((text) => {
      let tokens = 0;
      let split = false;
      eachPiece(text, (piece, _, isAscii) => {
        tokens += countOf(piece);
        split ||= piece.length >= (isAscii ? longestRun.ascii : longestRun.other);
      });
      return { tokens, split };
    }),
    starts(text) {
      const starts: number[] = [];
      eachPiece(text, (piece, index) => offsetsOf(piece).forEach((offset) => starts.push(index + offset)));
      return starts;
    },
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

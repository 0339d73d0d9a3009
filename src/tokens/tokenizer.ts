/**
 * tiktoken behind a split into the pieces that its own pattern would make, with each piece's tokens remembered.
 * Source text repeats its pieces, so most of a prompt is looked up and not encoded again.
 */
import { Tiktoken } from 'tiktoken/lite';
import type { Encoding } from '../models/billing';

interface Tokens {
  /** For each token, the index of the character that holds its first byte. */
  readonly starts: readonly number[];
  /** Whether an unbroken run was too long to encode whole, which can move the count by a few tokens. */
  readonly split: boolean;
}

export type Tokenizer = (text: string) => Tokens;

/** Encoding takes time quadratic in a piece's length, so longer runs are cut here. */
const longestRun = 500;
const mostRememberedPieces = 500_000;

const vocabularies = {
  o200k_base: () => import('tiktoken/encoders/o200k_base.json'),
  cl100k_base: () => import('tiktoken/encoders/cl100k_base.json'),
};
const loaded: Partial<Record<Encoding, Promise<Tokenizer>>> = {};

export function loadTokenizer(encoding: Encoding): Promise<Tokenizer> {
  return (loaded[encoding] ??= vocabularies[encoding]().then(({ default: vocabulary }) =>
    tokenizerOver(new Tiktoken(vocabulary.bpe_ranks, {}, vocabulary.pat_str), piecePattern(vocabulary.pat_str)),
  ));
}

function tokenizerOver(encoder: Tiktoken, pattern: RegExp): Tokenizer {
  const remembered = new Map<string, number[]>();
  return (text) => {
    if (remembered.size > mostRememberedPieces) remembered.clear();
    const starts: number[] = [];
    let split = false;
    for (const { 0: piece, index } of text.matchAll(pattern)) {
      let offsets = remembered.get(piece);
      if (!offsets) remembered.set(piece, (offsets = tokenOffsets(encoder, piece)));
      for (const offset of offsets) starts.push(index + offset);
      split ||= piece.length >= longestRun;
    }
    return { starts, split };
  };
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
function piecePattern(rustPattern: string): RegExp {
  const eitherCase = (letter: string) => `[${letter}${letter.toUpperCase()}${letter === 's' ? 'ſ' : ''}]`;
  const source = rustPattern
    .replace(/\(\?i:([^)]*)\)/g, (_, group: string) => `(?:${group.replace(/[a-z]/g, eitherCase)})`)
    .replaceAll('\\s', '\\p{White_Space}')
    .replaceAll('\\S', '\\P{White_Space}')
    .replaceAll('+', `{1,${longestRun}}`)
    .replaceAll('*', `{0,${longestRun}}`);
  return new RegExp(source, 'gu');
}

/** Reads JSON Lines a piece at a time, since one log can be larger than a string may be. */
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { Decompress } from 'fzstd';
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { countOf, isObject, parsedOrNothing, type JsonObject } from '../../formats/json';
import { checkSize, decodeText } from '../../workspace/text-file';
import type { ReadOptions } from './log';

const longestRowBytes = 128 * 1024 * 1024;
const firstChunkBytes = 16 * 1024;
const chunkBytes = 512 * 1024;
const lineEnd = 0x0a;

/** Reading into new memory takes several times as long, so the buffer of the last file that was closed is used again. */
let spareBuffer: Buffer | undefined;

/** Each chunk is overwritten by the next. The first is small, because often only the first rows are wanted. */
function* fileChunks(file: string): Generator<Buffer> {
  const descriptor = openSync(file, 'r');
  const buffer = spareBuffer ?? Buffer.allocUnsafe(chunkBytes);
  spareBuffer = undefined;
  const read = (most: number) => readSync(descriptor, buffer, 0, most, null);
  try {
    for (let length = read(firstChunkBytes); length; length = read(chunkBytes)) yield buffer.subarray(0, length);
  } finally {
    closeSync(descriptor);
    spareBuffer = buffer;
  }
}

function* unpacked(chunks: Iterable<Buffer>): Generator<Buffer> {
  const ready: Buffer[] = [];
  const stream = new Decompress((bytes) => ready.push(Buffer.from(bytes)));
  for (const chunk of chunks) {
    // The stream keeps what it is given until a whole block has come.
    stream.push(Buffer.from(chunk));
    yield* ready.splice(0);
  }
}

/** Without a byte order mark. A shell on Windows saves a copy as UTF-16. */
function* asUtf8(chunks: Iterable<Buffer>): Generator<Buffer> {
  let convert: ((chunk: Buffer) => Buffer) | undefined;
  for (const chunk of chunks) {
    convert ??= converterFrom(getBOMEncoding(chunk));
    yield convert(chunk);
  }
}

function converterFrom(encoding: string | null): (chunk: Buffer) => Buffer {
  if (!encoding) return (chunk) => chunk;
  const decoder = new TextDecoder(encoding);
  return (chunk) => Buffer.from(decoder.decode(chunk, { stream: true }));
}

/** A line's bytes last only until the next is asked for. A line that is too long comes without them. */
function* linesOf(file: string): Generator<{ bytes?: Buffer; isEnded: boolean }> {
  let pieces: Buffer[] = [];
  let length = 0;
  const add = (piece: Buffer) => {
    length += piece.length;
    if (length > longestRowBytes) pieces = [];
    else pieces.push(piece);
  };
  const take = () => {
    const bytes = pieces.length > 1 ? Buffer.concat(pieces) : pieces[0];
    pieces = [];
    length = 0;
    return bytes;
  };
  for (const chunk of asUtf8(/\.zst$/i.test(file) ? unpacked(fileChunks(file)) : fileChunks(file))) {
    let start = 0;
    for (let end = chunk.indexOf(lineEnd); end >= 0; end = chunk.indexOf(lineEnd, start)) {
      add(chunk.subarray(start, end));
      yield { bytes: take(), isEnded: true };
      start = end + 1;
    }
    if (start < chunk.length) add(Buffer.from(chunk.subarray(start)));
  }
  if (length) yield { bytes: take(), isEnded: false };
}

const looksWhole = (line: Buffer) => line.at(-1) === 0x7d || (line.at(-1) === 0x0d && line.at(-2) === 0x7d);

/**
 * Where `wanted` is given, a row that has none of those texts in it is passed over without being parsed. The search is
 * slow for a text that starts with a frequent character, such as a quotation mark.
 */
export function* rowsOf(
  file: string,
  onSkipped: ReadOptions['onSkipped'] = () => undefined,
  wanted?: readonly string[],
): Generator<JsonObject> {
  const needles = wanted?.map((text) => Buffer.from(text));
  for (const { bytes, isEnded } of linesOf(file)) {
    if (!bytes) {
      onSkipped('tooLong');
      continue;
    }
    if (needles && looksWhole(bytes) && !needles.some((needle) => bytes.includes(needle))) continue;
    const text = bytes.toString();
    const row = parsedOrNothing(text);
    if (isObject(row)) yield row;
    else if (text.trim()) onSkipped(isEnded ? 'damaged' : 'torn');
  }
}

/** What the first of a log's opening rows gives, of those that give anything. */
export function fromFirstRows<T>(file: string, most: number, take: (row: JsonObject) => T | undefined): T | undefined {
  let left = most;
  const skip = () => {
    if (--left < 0) throw new NotRows();
  };
  try {
    for (const row of rowsOf(file, skip)) {
      const found = take(row);
      if (found !== undefined || --left <= 0) return found;
    }
  } catch (error) {
    if (!(error instanceof NotRows)) throw error;
  }
  return undefined;
}

/** Ends the reading of a file that has had nothing but bad rows. */
class NotRows extends Error {}

/** For the agents that write a whole chat as one JSON value. Gives nothing if it is not valid. */
export function wholeJsonIn(file: string): unknown {
  checkSize(statSync(file).size, 2 * longestRowBytes);
  return parsedOrNothing(decodeText(readFileSync(file)));
}

/** Logs give a time as ISO text or in milliseconds. One that is missing is zero. */
export const timeIn = (value: unknown): number =>
  (typeof value === 'string' ? Date.parse(value) : typeof value === 'number' ? new Date(value).getTime() : 0) || 0;

export const tokensIn = (value: unknown): number => countOf(value) ?? 0;

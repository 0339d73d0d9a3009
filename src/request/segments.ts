/**
 * A body of ours is kept as the segments that it is the join of. After a choice nearly all of them are the same strings
 * as before, so only the others are serialised, sent to the worker and parsed there.
 */
import { createHash, randomUUID } from 'node:crypto';
import type { BodyWriter } from '../formats/encoding';
import { remembered } from '../tokens/remembered';
import type { Request } from './request';

/** JSON text, or the inside of one string literal in pieces, each of them escaped. */
type Segment = string | readonly string[];

/** A request on its way to the worker. */
export interface SegmentedRequest extends Omit<Request, 'body'> {
  readonly segments: readonly Segment[];
}

/** Kept beside the request and not in it, so that a copy with another body cannot take them along. */
const segmentsOf = new WeakMap<object, readonly Segment[]>();

/** Stands for a literal's inside, with its number after it. No text can hold it by chance. */
const standIn = randomUUID();

// A lone surrogate has no UTF-8 form, and providers refuse its JSON escape.
const escaped = remembered((text) => JSON.stringify(text.toWellFormed()).slice(1, -1));
const unescaped = remembered((piece) => JSON.parse(`"${piece}"`) as string);

/** Serialises what `encode` gives. It is handed the function that makes a stand-in for each long string. */
export function serialised(encode: (text: BodyWriter['text']) => object): { segments: Segment[]; digest: string } {
  const literals: string[][] = [];
  const json = JSON.stringify(encode((pieces) => standIn + (literals.push(pieces.map(escaped)) - 1)));
  // Splitting on a pattern with a group gives the text between the matches and the groups in turn.
  const segments = json
    .split(new RegExp(`${standIn}(\\d+)`))
    .map((text, index) => (index % 2 ? (literals[Number(text)] ?? []) : text));
  const hash = createHash('sha256');
  for (const piece of segments.flat()) hash.update(piece);
  return { segments, digest: hash.digest('hex') };
}

export function joined({ segments, ...rest }: SegmentedRequest): Request {
  // Unlike `join`, adding strings copies nothing until the body is read.
  const request = { ...rest, body: segments.flat().reduce((body, piece) => body + piece, '') };
  segmentsOf.set(request, segments);
  return request;
}

export function segmented(request: Request): SegmentedRequest {
  const { body, ...rest } = request;
  return { ...rest, segments: segmentsOf.get(request) ?? [body] };
}

/** The same as `JSON.parse(request.body)`. */
export function parsedBody(request: Pick<Request, 'body'>): unknown {
  const segments = segmentsOf.get(request) ?? [];
  if (segments.length < 2) return JSON.parse(request.body);
  const outline = segments.map((segment, index) => (typeof segment === 'string' ? segment : standIn + index));
  return JSON.parse(outline.join(''), (_, value: unknown) => {
    if (typeof value !== 'string' || !value.startsWith(standIn)) return value;
    const pieces = segments[Number(value.slice(standIn.length))] as readonly string[];
    return pieces.map(unescaped).join('');
  });
}

/** It leaves the body itself unread, since reading it would copy all its pieces into one string. */
export function bodyBytes(request: Request): number {
  const segments = segmentsOf.get(request);
  if (!segments) return Buffer.byteLength(request.body);
  return segments.flat().reduce((sum, piece) => sum + Buffer.byteLength(piece), 0);
}

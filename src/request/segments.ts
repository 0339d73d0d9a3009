/**
 * A body of ours is kept as the segments that it is the join of. After a choice nearly all of them are the same strings
 * as before, so only the others are serialised, sent to the worker and parsed there.
 */
import { randomUUID } from 'node:crypto';
import { textGap, type BodyWriter, type Place } from '../formats/encoding';
import { memoised } from '../shared/memoised';
import { eachInTurns } from '../threads/in-turns';
import { kept, remembered } from '../tokens/remembered';
import { Hashing } from './hashing';
import { infoOf, type PartInfo } from './part';
import type { Label, Request } from './request';

/** JSON text, or the inside of one string literal in pieces: each text, escaped, with the gap that follows it. */
type Segment = string | readonly string[];

/** A request on its way to the worker. */
export interface SegmentedRequest extends Omit<Request, 'body' | 'digest'> {
  readonly segments: readonly Segment[];
  /** Where this JSON list is given, it has the labels' places and they have none. One choice can shift every place. */
  readonly places?: string;
}

/** Kept beside the request and not in it, so that a copy with another body cannot take them along. */
const segmentedForms = new WeakMap<object, SegmentedRequest>();

/** Stands for a literal's inside, with its number after it. No text can hold it by chance. */
const standIn = randomUUID();

// A lone surrogate has no UTF-8 form, and providers refuse its JSON escape.
const escape = (text: string) => JSON.stringify(text.toWellFormed()).slice(1, -1);
const escaped = remembered(escape);
const escapedWithGap = remembered((text) => escape(text + textGap));
const unescaped = remembered((piece) => kept(JSON.parse(`"${piece}"`) as string).text);

/** Unlike `join`, adding strings copies nothing until the result is read. */
const lazilyJoined = (pieces: readonly string[]) => pieces.reduce((whole, piece) => whole + piece, '');

/** A body's JSON with a stand-in for each long string, and the texts that each of those strings is the join of. */
export interface Outline {
  readonly json: string;
  readonly literals: readonly (readonly string[])[];
}

/** Serialises what `encode` gives. It is handed the function that makes a stand-in for each long string. */
export function outlineOf(encode: (text: BodyWriter['text']) => object): Outline {
  const literals: (readonly string[])[] = [];
  const standInFor = (texts: readonly string[]) => {
    literals.push(texts);
    return standIn + (literals.length - 1);
  };
  return { json: JSON.stringify(encode(standInFor)), literals };
}

const pieceOf = (text: string, index: number, literal: readonly string[]) =>
  index < literal.length - 1 ? escapedWithGap(text) : escaped(text);

/** Escapes the texts with pauses for other work, so that `segmentsOf` finds them done. */
export async function escapeInTurns({ literals }: Outline): Promise<void> {
  for (const literal of literals) await eachInTurns(literal, (text, index) => pieceOf(text, index, literal));
}

export function segmentsOf({ json, literals }: Outline): Segment[] {
  // Splitting on a pattern with a group gives the text between the matches and the groups in turn.
  return json
    .split(new RegExp(`${standIn}(\\d+)`))
    .map((text, index) => (index % 2 ? (literals[Number(text)] ?? []).map(pieceOf) : text));
}

/** Hashing goes by the pieces, since reading the body would copy them all into one string. */
const hashingOf = memoised((segments: readonly Segment[]) => new Hashing(segments.flat()));

/** Works out the digest with pauses for other work, so that it is there when it is read. */
export async function hashInTurns(request: Request): Promise<void> {
  const form = segmentedForms.get(request);
  if (form) await hashingOf(form.segments).runInTurns();
}

export function bodyBytes(request: Request): number {
  const form = segmentedForms.get(request);
  return form ? hashingOf(form.segments).result().bytes : Buffer.byteLength(request.body);
}

/** A label's two halves. After a choice `info` is mostly the same object as before, wherever the part now lies. */
export interface PlacedInfo {
  readonly info: PartInfo;
  readonly place?: Place;
}

export const asPlacedInfo = (label: Label): PlacedInfo => ({ info: label, place: label.place });

export function placedInfosOf(request: Request): PlacedInfo[] {
  const { labels, places } = segmented(request);
  if (places === undefined) return labels.map(asPlacedInfo);
  const list = JSON.parse(places) as (Place | null)[];
  return labels.map((info, index) => ({ info, place: list[index] ?? undefined }));
}

const labelsOf = memoised((request: Request): Label[] =>
  placedInfosOf(request).map(({ info, place }) => Object.assign(infoOf(info), { place })),
);

/** The digest and the labels are worked out when they are first read, which the worker never does. */
export function joined(form: SegmentedRequest): Request {
  const { segments, places: _places, labels: _labels, ...rest } = form;
  const request: Request = {
    ...rest,
    body: lazilyJoined(segments.flat()),
    get digest() {
      return hashingOf(segments).result().digest;
    },
    get labels() {
      return labelsOf(request);
    },
  };
  segmentedForms.set(request, form);
  return request;
}

export function segmented(request: Request): SegmentedRequest {
  const known = segmentedForms.get(request);
  if (known) return known;
  const { body, digest: _digest, ...rest } = request;
  return { ...rest, segments: [body] };
}

export interface Parsed {
  /** The same as `JSON.parse(request.body)`. */
  readonly json: unknown;
  /** For a string of that JSON, the pieces that it is the join of. Reading those spares copying them into one. */
  readonly piecesOf: (text: string) => readonly string[] | undefined;
}

export function parsedBody(request: Pick<Request, 'body'>): Parsed {
  const segments = segmentedForms.get(request)?.segments ?? [];
  if (segments.length < 2) return { json: JSON.parse(request.body), piecesOf: () => undefined };
  const outline = segments.map((segment, index) => (typeof segment === 'string' ? segment : standIn + index));
  // A text would have to be read to be a key, so they are found by their lengths.
  const byLength = new Map<number, { text: string; pieces: readonly string[] }>();
  const json: unknown = JSON.parse(outline.join(''));
  replaceStandIns(json, (index) => {
    const pieces = (segments[index] as readonly string[]).map(unescaped);
    const text = lazilyJoined(pieces);
    if (pieces.length > 1) byLength.set(text.length, { text, pieces });
    return text;
  });
  const piecesOf = (text: string) => {
    const found = byLength.get(text.length);
    return found?.text === text ? found.pieces : undefined;
  };
  return { json, piecesOf };
}

/** This is several times faster than a reviver for `JSON.parse`. */
function replaceStandIns(json: unknown, textFor: (index: number) => string): void {
  if (typeof json !== 'object' || json === null) return;
  const members = json as Record<string, unknown>;
  for (const name of Object.keys(members)) {
    const value = members[name];
    if (typeof value !== 'string') replaceStandIns(value, textFor);
    else if (value.startsWith(standIn)) members[name] = textFor(Number(value.slice(standIn.length)));
  }
}

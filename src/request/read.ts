import { formatAt, formatIds, formatOf, formats } from '../formats/formats';
import { objectOf, textOf, type JsonObject } from '../formats/json';
import type { Item, Message, Reading } from '../formats/reading';
import type { Candidate } from '../formats/refusals/refusal';
import { listed } from '../formats/refusals/shared';
import type { Request } from './request';
import { parsedBody, type Parsed } from './segments';

export interface ReadBody extends Parsed {
  readonly json: JsonObject;
  readonly model: string;
  readonly reading: Reading;
}

/** A body in no known format is one item, shown raw. */
export function readBody(request: Pick<Request, 'format' | 'body' | 'model' | 'url'>): ReadBody {
  const parsed = parsedBody(request);
  const json = objectOf(parsed.json);
  const reading = formatOf(request.format)?.read(json) ?? rawReading(request.body);
  const route = formatAt(request.url);
  return {
    ...parsed,
    json,
    model: request.model ?? route?.model ?? (reading.model || textOf(json.model)),
    reading: { ...reading, streams: route?.streams ?? reading.streams },
  };
}

export function candidateOf(request: Request): Candidate {
  const { json: body, reading, model } = readBody(request);
  return { body, reading, model, url: request.url, headers: request.headers };
}

export const knownFormats = listed(formatIds.map((id) => formats[id].title));

function rawReading(body: string): Reading {
  return {
    tools: [],
    messages: [],
    unseen: [{ kind: 'opaque', path: 'body', type: 'a body in no known format', text: body }],
  };
}

export interface PlacedItem {
  readonly item: Item;
  readonly message?: Message;
}

/** All that a body holds, in the order in which the provider reads it. */
export function itemsOf({ unseen, tools, responseFormat, messages }: Reading): PlacedItem[] {
  return [
    ...[...unseen, ...tools, ...(responseFormat ? [responseFormat] : [])].map((item) => ({ item })),
    ...messages.flatMap((message) => message.blocks.map((item) => ({ item, message }))),
  ];
}

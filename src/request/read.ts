import { formatOf, formats } from '../formats/formats';
import { objectOf, textOf, type JsonObject } from '../formats/json';
import type { Item, Message, Reading } from '../formats/reading';
import type { Request } from './request';
import { parsedBody, type Parsed } from './segments';

export interface ReadBody extends Parsed {
  readonly json: JsonObject;
  readonly model: string;
  readonly reading: Reading;
}

/** A body in no known format is one item, shown raw. */
export function readBody(request: Pick<Request, 'format' | 'body' | 'model'>): ReadBody {
  const parsed = parsedBody(request);
  const json = objectOf(parsed.json);
  const reading = formatOf(request.format)?.read(json) ?? rawReading(request.body);
  return { ...parsed, json, model: request.model ?? textOf(json.model), reading };
}

function rawReading(body: string): Reading {
  const type = `a body that is not ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(
    Object.values(formats).map(({ title }) => title),
  )}`;
  return { tools: [], messages: [], unseen: [{ kind: 'opaque', path: 'body', type, text: body }] };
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

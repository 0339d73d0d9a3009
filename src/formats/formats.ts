import type { AnyRequest } from '../request/request';
import { encodeMessages, messagesHeaders } from './anthropic-messages/encode';
import { readMessages } from './anthropic-messages/read';
import { messagesStreamReader } from './anthropic-messages/stream';
import type { Format } from './format';
import { objectOf, textOf, type JsonObject } from './json';
import type { FormatId } from './model-settings';
import { encodeChat } from './openai-chat/encode';
import { readChat } from './openai-chat/read';
import { chatStreamReader } from './openai-chat/stream';
import { encodeResponses } from './openai-responses/encode';
import { readResponses } from './openai-responses/read';
import { responsesStreamReader } from './openai-responses/stream';
import type { Reading } from './reading';

export const formats: Record<FormatId, Format> = {
  'openai-chat': { path: '/chat/completions', encode: encodeChat, read: readChat, streamReader: chatStreamReader },
  'openai-responses': {
    path: '/responses',
    encode: encodeResponses,
    read: readResponses,
    streamReader: responsesStreamReader,
  },
  'anthropic-messages': {
    path: '/messages',
    headers: messagesHeaders,
    encode: encodeMessages,
    read: readMessages,
    streamReader: messagesStreamReader,
  },
};

/** A body in no known format is one piece, shown raw. */
export function readBody({ format, body }: Pick<AnyRequest, 'format' | 'body'>): {
  model: string;
  reading: Reading;
  json: JsonObject;
} {
  const json = objectOf(JSON.parse(body));
  const raw = {
    kind: 'opaque',
    path: 'body',
    type: 'a body that is not Chat Completions, Responses or Messages',
    text: body,
  } as const;
  return {
    json,
    model: textOf(json.model),
    reading: format === 'unknown' ? { tools: [], messages: [], unseen: [raw] } : formats[format].read(json),
  };
}

/** The model and output limit of a request that comes with no settings. */
export function modelNamedBy(request: AnyRequest): { model: string; maxOutputTokens?: number } {
  const { model, reading } = readBody(request);
  return { model: request.model ?? model, maxOutputTokens: reading.outputLimit };
}

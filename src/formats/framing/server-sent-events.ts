import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { objectOf, parsedOrNothing } from '../json';
import type { Chunks, Framing } from './framing';

/** Stands for the `[DONE]` that ends a stream of Chat Completions, which is not JSON. */
export const doneEvent = { done: true };

function jsonOf({ event, data }: EventSourceMessage): unknown {
  if (data.startsWith('[DONE]')) return doneEvent;
  if (event !== 'error') return JSON.parse(data);
  const json = parsedOrNothing(data) ?? data;
  return objectOf(json).error ? json : { error: json };
}

async function* eventsIn(chunks: Chunks): AsyncGenerator {
  const messages: EventSourceMessage[] = [];
  const strayLines: string[] = [];
  const parser = createParser({
    onEvent: (message) => messages.push(message),
    onError: ({ line = '' }) => strayLines.push(line),
  });
  const decoder = new TextDecoder();
  for await (const chunk of chunks) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    for (const message of messages.splice(0)) if (message.data) yield jsonOf(message);
  }
  // Some servers leave out the blank line after the last event. One that is not whole was cut, and is dropped.
  parser.feed('\n\n');
  for (const message of messages)
    if (message.data === '[DONE]' || parsedOrNothing(message.data) !== undefined) yield jsonOf(message);
  // Google ends a stream that fails with bare JSON, and not with an event.
  const stray = objectOf(parsedOrNothing(strayLines.join('')));
  if (stray.error) yield stray;
}

export const serverSentEvents: Framing = { mediaType: 'text/event-stream', eventsIn };

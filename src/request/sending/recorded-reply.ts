/** Reads a reply that passed through on its way to someone else, streamed or not. */
import OpenAI, { APIError } from 'openai';
import { Stream } from 'openai/streaming';
import { formats } from '../../formats/formats';
import { listOf, objectOf, textOf, type JsonObject } from '../../formats/json';
import type { FormatId } from '../../formats/model-settings';
import type { Reply } from '../../formats/reply';
import { reasonOf } from '../../workspace/errors';
import { stopOf } from './send';

/** Without a client, the parser prints what it cannot read. */
const quiet = new OpenAI({ apiKey: 'unused', logLevel: 'off' });

/** The events that would have streamed a whole reply. */
const eventsOf: Record<FormatId, (reply: JsonObject) => unknown[]> = {
  'openai-chat': (reply) => [
    {
      ...reply,
      choices: listOf(reply.choices).map((choice) => ({ ...objectOf(choice), delta: objectOf(choice).message })),
    },
  ],
  'openai-responses': (response) => [
    ...listOf(response.output).map((item) => ({ type: 'response.output_item.done', item })),
    { type: `response.${textOf(response.status) || 'completed'}`, response },
  ],
  'anthropic-messages': (message) => [
    ...listOf(message.content).map((block, index) => ({ type: 'content_block_start', index, content_block: block })),
    { ...message, type: 'message_delta', delta: message },
    { type: 'message_stop' },
  ],
};

export async function recordedReply(format: FormatId, text: string): Promise<Omit<Reply, 'retries' | 'milliseconds'>> {
  const reader = formats[format].streamReader();
  let problem: string | undefined;
  try {
    const events = /^\s*\{/.test(text)
      ? eventsOf[format](objectOf(JSON.parse(text)))
      : Stream.fromSSEResponse(new Response(text), new AbortController(), quiet);
    for await (const event of events) reader.take(event);
  } catch (error) {
    problem = error instanceof APIError ? reasonOf(error) : 'The reply could not be read.';
  }
  const { stop, error, ...read } = reader.read();
  if (stop && !error) return { ...read, stop: stopOf(stop, read.outputs) };
  return {
    ...read,
    stop: 'failed',
    error: textOf(objectOf(error).message) || textOf(error) || (problem ?? 'The reply ended early.'),
  };
}

/** Reads a reply that passed through on its way to someone else, streamed or not. */
import OpenAI, { APIError } from 'openai';
import { Stream } from 'openai/streaming';
import { formats, type FormatId } from '../../formats/formats';
import { objectOf, textOf } from '../../formats/json';
import type { Reply } from '../../formats/reply';
import { reasonOf } from '../../workspace/errors';
import { stopOf } from './send';

/** Without a client, the parser prints what it cannot read. */
const quiet = new OpenAI({ apiKey: 'unused', logLevel: 'off' });

export async function recordedReply(format: FormatId, text: string): Promise<Omit<Reply, 'retries' | 'milliseconds'>> {
  const reader = formats[format].streamReader();
  let problem: string | undefined;
  try {
    const events = /^\s*\{/.test(text)
      ? formats[format].eventsOf(objectOf(JSON.parse(text)))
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

/** Reads a reply that passed through on its way to someone else, streamed or not. */
import { APIError } from 'openai';
import { formats, type FormatId } from '../../formats/formats';
import { objectOf, textOf } from '../../formats/json';
import type { Reply } from '../../formats/reply';
import { reasonOf } from '../../workspace/errors';
import { eventsIn } from './events';
import { stopOf } from './send';

export async function recordedReply(format: FormatId, text: string): Promise<Omit<Reply, 'retries' | 'milliseconds'>> {
  const reader = formats[format].streamReader();
  let problem: string | undefined;
  try {
    const events = /^\s*\{/.test(text)
      ? formats[format].eventsOf(objectOf(JSON.parse(text)))
      : eventsIn([Buffer.from(text)]);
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

/** Reads a reply's events, whether it came to us or passed through on its way to someone else. */
import { formats, type FormatId } from '../../formats/formats';
import { DamagedStream } from '../../formats/framing/framing';
import { eachMark, objectOf, parsedOrNothing } from '../../formats/json';
import { providerError } from '../../formats/provider-error';
import type { Reply, Streamed, StreamReader } from '../../formats/reply';

export interface ReadReply extends Omit<Streamed, 'stop'> {
  /** Absent when the reply did not reach its end, or has an error. */
  readonly stop?: Reply['stop'];
  /** What ended the reading early. */
  readonly thrown?: unknown;
}

/** Never throws. It stops at an event that reports an error. */
export async function readReply(
  reader: StreamReader,
  events: AsyncIterable<unknown> | Iterable<unknown>,
  onEvent?: () => void,
): Promise<ReadReply> {
  let reported: unknown;
  let thrown: unknown;
  try {
    for await (const event of events) {
      reader.take(event);
      onEvent?.();
      reported = objectOf(event).error;
      if (reported) break;
    }
  } catch (error) {
    thrown = error;
  }
  const { stop, error: own, ...read } = reader.read();
  const error = reported || own;
  const hasCall = read.outputs.some(({ kind }) => kind === 'call');
  if (error || thrown instanceof DamagedStream) return { ...read, error, thrown };
  return { ...read, stop: stop === 'end' && hasCall ? 'toolCalls' : stop, thrown };
}

/** For a reply that has passed through, streamed or not. */
export async function recordedReply(id: FormatId, bytes: Uint8Array): Promise<Omit<Reply, 'retries' | 'milliseconds'>> {
  const { eventsOf, framing, streamReader } = formats[id];
  const text = new TextDecoder().decode(bytes);
  // Gemini streams a JSON list unless it is asked for events.
  const whole = parsedOrNothing(text) ?? (text.startsWith('[') ? wholeMembersOf(text) : undefined);
  const events = whole ? [whole].flat().flatMap((each) => eventsOf(objectOf(each))) : framing.eventsIn([bytes]);
  const { stop, error = objectOf(whole).error, thrown, ...read } = await readReply(streamReader(), events);
  if (stop && !error) return { ...read, stop };
  return { ...read, stop: 'failed', error: providerError(error).reason || problemOf(thrown) };
}

/** Of a JSON list that was cut short. */
function wholeMembersOf(list: string): unknown {
  let depth = 0;
  let end = 1;
  eachMark(list, (mark, offset) => {
    if (mark === '{' || mark === '[') depth++;
    if ((mark === '}' || mark === ']') && --depth === 1) end = offset + 1;
  });
  return parsedOrNothing(`${list.slice(0, end)}]`);
}

function problemOf(thrown: unknown): string {
  if (thrown instanceof DamagedStream) return thrown.message;
  return thrown ? 'The reply could not be read.' : 'The reply ended early.';
}

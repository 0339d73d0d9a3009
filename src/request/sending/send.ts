import { setTimeout as sleep } from 'node:timers/promises';
import { APIError } from 'openai';
import type { Output } from '../../formats/content';
import { formatOf } from '../../formats/formats';
import { objectOf, textOf } from '../../formats/json';
import type { Reply } from '../../formats/reply';
import type { Request } from '../request';
import { eventsIn } from './events';
import { failureOf, type Failure } from './failure';
import { call } from './http';
import { pacedReports } from './progress';

export interface Progress {
  readonly outputs: readonly Output[];
  /** Set while the sender waits to try again. */
  readonly retrying?: string;
}

export interface Sending {
  readonly key: string | undefined;
  readonly signal: AbortSignal;
  readonly onProgress: (progress: Progress) => void;
}

const mostRetries = 2;
const longestWaitSeconds = 60;

/** Never throws. The same bytes are sent again only after a passing fault, and never once a reply has begun. */
export async function send(request: Request, sending: Sending): Promise<Reply> {
  const started = performance.now();
  const retries: string[] = [];
  for (;;) {
    const { failure, ...reply } = await attempt(request, sending);
    const seconds = failure?.retryAfterSeconds ?? 2 ** retries.length;
    if (!failure?.transient || retries.length === mostRetries || seconds > longestWaitSeconds) {
      return {
        ...reply,
        error: failure?.message,
        needsSetUp: failure?.needsSetUp,
        tooLong: failure?.tooLong,
        retries,
        milliseconds: Math.round(performance.now() - started),
      };
    }
    sending.onProgress({
      outputs: [],
      retrying: `Retry ${retries.length + 1} of ${mostRetries} in ${seconds} s. ${failure.message}`,
    });
    await sleep(seconds * 1000, undefined, { signal: sending.signal }).catch(() => undefined);
    // After Stop, the next attempt ends at once and sends nothing.
    if (!sending.signal?.aborted) retries.push(failure.message);
  }
}

type Attempt = Pick<Reply, 'id' | 'outputs' | 'stop' | 'usage' | 'dropped'> & { failure?: Failure };

async function attempt(request: Request, { key, signal, onProgress }: Sending): Promise<Attempt> {
  const reader = formatOf(request.format)?.streamReader();
  if (!reader) return { outputs: [], stop: 'failed', failure: { message: 'The request is in no known format.' } };
  let failure: Failure | undefined;
  let events = 0;
  const reports = pacedReports(() => onProgress(reader.read()));
  try {
    const response = await call(request, key, signal);
    for await (const event of eventsIn(response.body ?? [])) {
      events++;
      reader.take(event);
      reports.changed();
    }
  } catch (error) {
    failure = failureOf(error, request.url, key);
  }
  reports.finish();
  const { stop, error, ...read } = reader.read();
  const arrived = { ...read, outputs: read.outputs.filter((output) => output.kind !== 'text' || output.text.trim()) };
  if (error) failure = failureOf(new APIError(undefined, objectOf(error), textOf(error), undefined), request.url, key);
  if (stop && !error) {
    return {
      ...arrived,
      stop: stopOf(stop, read.outputs),
    };
  }
  if (signal.aborted) return { ...arrived, stop: 'stopped' };
  // A stream that is closed cleanly before its end raises no error.
  failure ??= { message: events ? cutShort : notAStream, needsSetUp: !events || undefined };
  return { ...arrived, stop: 'failed', failure: events ? { ...failure, transient: false } : failure };
}

export const stopOf = (stop: Reply['stop'], outputs: readonly Output[]): Reply['stop'] =>
  stop === 'end' && outputs.some(({ kind }) => kind === 'call') ? 'toolCalls' : stop;

const cutShort = 'The reply was cut off before its end. Try again.';
const notAStream =
  'The server answered, but not with a stream of events. Check the address and format in Set Up Model.';

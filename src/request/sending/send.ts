import { setTimeout as sleep } from 'node:timers/promises';
import { APIError } from 'openai';
import type { Output } from '../../formats/content';
import { editorFormatId, formatOf } from '../../formats/formats';
import { DamagedStream, type Framing } from '../../formats/framing/framing';
import type { Reply } from '../../formats/reply';
import { editorBodySchema, type EditorBody, type EditorEvent } from '../../formats/vscode-lm/messages';
import type { Request } from '../request';
import type { Credentials } from './credentials';
import { failureOf, type Failure } from './failure';
import { call } from './http';
import { pacedReports } from './progress';
import { readReply } from './read-reply';

export interface Progress {
  readonly outputs: readonly Output[];
  /** Set while the sender waits to try again. */
  readonly retrying?: string;
}

/** Hands a request to a model that VS Code offers. */
export type AskEditorModel = (vendor: string, body: EditorBody, signal: AbortSignal) => AsyncIterable<EditorEvent>;

export interface Sending extends Credentials {
  readonly askEditorModel?: AskEditorModel;
  readonly signal: AbortSignal;
  readonly onProgress: (progress: Progress) => void;
}

const mostRetries = 2;
const longestWaitSeconds = 60;

/** Never throws. The same bytes are sent again only after a passing fault, and never once the model has written anything. */
export async function send(request: Request, sending: Sending): Promise<Reply> {
  const started = performance.now();
  const retries: string[] = [];
  for (;;) {
    const { failure, reply } = await sendOnce(request, sending);
    const seconds = failure?.retryAfterSeconds ?? 2 ** retries.length;
    if (!failure?.transient || retries.length === mostRetries || seconds > longestWaitSeconds)
      return { ...reply, retries, milliseconds: Math.round(performance.now() - started) };
    sending.onProgress({
      outputs: [],
      retrying: `Retry ${retries.length + 1} of ${mostRetries} in ${seconds} s. ${failure.message}`,
    });
    await sleep(seconds * 1000, undefined, { signal: sending.signal }).catch(() => undefined);
    // After Stop, the next attempt ends at once and sends nothing.
    if (!sending.signal?.aborted) retries.push(failure.message);
  }
}

/** Never throws. It is for a caller that counts each attempt, and so must decide itself whether to make another. */
export async function sendOnce(request: Request, sending: Sending): Promise<{ reply: Reply; failure?: Failure }> {
  const started = performance.now();
  const { failure, ...arrived } = await attempt(request, sending);
  const { message: error, needsSetUp, tooLong } = failure ?? {};
  const milliseconds = Math.round(performance.now() - started);
  return { reply: { ...arrived, error, needsSetUp, tooLong, retries: [], milliseconds }, failure };
}

type Attempt = Pick<Reply, 'id' | 'outputs' | 'stop' | 'usage' | 'dropped'> & { failure?: Failure };

async function* eventsFor(request: Request, framing: Framing, sending: Sending): AsyncGenerator {
  const { askEditorModel, signal } = sending;
  if (request.format === editorFormatId && askEditorModel)
    yield* askEditorModel(
      decodeURIComponent(new URL(request.url).host),
      editorBodySchema.parse(JSON.parse(request.body)),
      signal,
    );
  else yield* framing.eventsIn((await call(request, sending, signal)).body ?? []);
}

async function attempt(request: Request, sending: Sending): Promise<Attempt> {
  const format = formatOf(request.format);
  if (!format) return { outputs: [], stop: 'failed', failure: { message: 'The request is in no known format.' } };
  const reader = format.streamReader();
  const reports = pacedReports(() => sending.onProgress(reader.read()));
  let events = 0;
  const { stop, error, thrown, ...read } = await readReply(reader, eventsFor(request, format.framing, sending), () => {
    events++;
    reports.changed();
  });
  reports.finish();
  const arrived = { ...read, outputs: read.outputs.filter((output) => output.kind !== 'text' || output.text.trim()) };
  if (stop) return { ...arrived, stop };
  if (sending.signal.aborted) return { ...arrived, stop: 'stopped' };

  // A web page is damaged from its first byte, if it is read as AWS's events.
  const isNoStream = thrown instanceof DamagedStream && !events;
  const cause = error ? new APIError(undefined, error, undefined, undefined) : !isNoStream && thrown;
  // A stream that is closed cleanly before its end raises no error.
  const failure: Failure = cause
    ? failureOf(cause, request.url, sending)
    : { message: events ? cutShort : notAStream, needsSetUp: !events || undefined };
  // A provider that reports a fault before the model has written anything has not begun. One that just breaks off may have.
  const hasBegun = error ? arrived.outputs.length > 0 : events > 0;
  return { ...arrived, stop: 'failed', failure: hasBegun ? { ...failure, transient: false } : failure };
}

const cutShort = 'The reply was cut off before its end. Try again.';
const notAStream = 'The server answered, but not with a stream of events. Check the address and format.';

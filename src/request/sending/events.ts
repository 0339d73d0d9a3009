/** The events of a streamed reply, in time that grows only with its length. */
import OpenAI from 'openai';
import { Stream } from 'openai/streaming';

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Without a client, the parser prints what it cannot read. */
const quiet = new OpenAI({ apiKey: 'unused', logLevel: 'off' });

const sliceBytes = 2048;
const lineEnds = [0x0a, 0x0d];

export const eventsIn = (chunks: Chunks): AsyncIterable<unknown> =>
  Stream.fromSSEResponse(new Response(evenlyCut(chunks)), new AbortController(), quiet);

/**
 * The parser copies the rest of its chunk after every event, and searches an unfinished event anew for every chunk. So
 * a chunk of many events is cut up for it, and the chunks of one long line are joined.
 */
async function* evenlyCut(chunks: Chunks): AsyncGenerator<Uint8Array> {
  const waiting: Uint8Array[] = [];
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += sliceBytes) {
      const slice = chunk.subarray(start, start + sliceBytes);
      waiting.push(slice);
      if (lineEnds.some((byte) => slice.includes(byte))) yield Buffer.concat(waiting.splice(0));
    }
  }
  if (waiting.length) yield Buffer.concat(waiting);
}

import { parsedOrNothing } from '../json';
import type { Chunks, Framing } from './framing';

async function* eventsIn(chunks: Chunks): AsyncGenerator {
  const decoder = new TextDecoder();
  let unfinished = '';
  for await (const chunk of chunks) {
    const [first = '', ...others] = decoder.decode(chunk, { stream: true }).split('\n');
    const lines = [unfinished + first, ...others];
    unfinished = lines.pop() ?? '';
    for (const line of lines) if (line.trim()) yield JSON.parse(line);
  }
  // A last line that is not whole was cut, and is dropped.
  const last = parsedOrNothing(unfinished);
  if (last !== undefined) yield last;
}

export const jsonLines: Framing = { mediaType: 'application/x-ndjson', eventsIn };

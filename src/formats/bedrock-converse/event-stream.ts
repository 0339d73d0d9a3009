/** AWS's binary framing: each message starts with its length, and has two checksums. */
import { EventStreamCodec, type Message } from '@smithy/core/event-streams';
import { DamagedStream, type Chunks, type Framing } from '../framing/framing';
import { objectOf, parsedOrNothing } from '../json';

const codec = new EventStreamCodec(
  (bytes: Uint8Array) => new TextDecoder().decode(bytes),
  (text) => new TextEncoder().encode(text),
);

const lengthBytes = 4;
const smallestMessage = 16;
/** The protocol allows a payload of 24 MB and 128 kB of headers. */
const largestMessage = 25 * 1024 * 1024;

const corrupt = () => new DamagedStream('The reply’s event stream is corrupt. What arrived before the damage is kept.');

function decoded(bytes: Uint8Array): Message {
  try {
    return codec.decode(bytes);
  } catch {
    throw corrupt();
  }
}

/** An event is an object with one field, named for its type, as in AWS's own clients. */
function eventOf({ headers, body }: Message): unknown {
  const header = (name: string) => headers[name]?.value.toString();
  const payload = objectOf(parsedOrNothing(new TextDecoder().decode(body)));
  if (header(':message-type') === 'event') return { [header(':event-type') ?? '']: payload };
  const type = header(':exception-type') ?? header(':error-code');
  return { error: { type, message: header(':error-message'), ...payload } };
}

async function* eventsIn(chunks: Chunks): AsyncGenerator {
  let waiting: Uint8Array[] = [];
  let length = 0;
  let needed = lengthBytes;
  for await (const chunk of chunks) {
    waiting.push(chunk);
    length += chunk.length;
    if (length < needed) continue;
    let rest = Buffer.concat(waiting);
    while (rest.length >= lengthBytes) {
      needed = rest.readUInt32BE();
      if (needed < smallestMessage || needed > largestMessage) throw corrupt();
      if (rest.length < needed) break;
      yield eventOf(decoded(rest.subarray(0, needed)));
      rest = rest.subarray(needed);
      needed = lengthBytes;
    }
    waiting = [rest];
    length = rest.length;
  }
  if (length) throw new DamagedStream('The reply’s event stream was cut inside an event. What arrived is kept.');
}

export const awsEventStream: Framing = { mediaType: 'application/vnd.amazon.eventstream', eventsIn };

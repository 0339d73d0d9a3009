/**
 * Each round resends nearly all of the one before, so whole bodies would make a log grow with the square of its
 * length. A body is cut at JSON element boundaries instead, and stored as runs copied from earlier requests plus the
 * chunks that are new. A shared-prefix delta would not do: one changed early field makes all that follows it new.
 */
import * as z from 'zod';
import { eachMark } from '../wire/json';
import { digestOf, labelSchema, type AnyRequest, type Request } from '../wire/request';
import { InputError } from '../workspace/errors';
import type { EntryOf, Pieces } from './entries';

const labelsSchema = z.object({ labels: z.array(labelSchema) });

export class RequestStore {
  private readonly bodies = new ChunkStore();
  private readonly labels = new ChunkStore();

  /** The stored form of a request. It can be copied from only after `add`, when it is safely in the log. */
  pack<Packed extends AnyRequest>({ format, url, headers, digest, body, labels }: Packed) {
    return {
      format: format as Packed['format'],
      url,
      headers,
      digest,
      body: this.bodies.pack(body),
      labels: this.labels.pack(JSON.stringify({ labels })),
    };
  }

  add(entry: EntryOf<'request' | 'countRequest' | 'sideRequest'>): void {
    this.bodies.add(entry.id, entry.body);
    this.labels.add(entry.id, entry.labels);
  }

  rebuild({ id, format, url, headers, digest }: EntryOf<'request'>): Request {
    const body = this.bodies.text(id);
    if (digestOf(body) !== digest)
      throw new InputError('The log’s copy of this request is damaged: it does not match its digest.');
    return { format, url, headers, digest, body, labels: labelsSchema.parse(JSON.parse(this.labels.text(id))).labels };
  }
}

class ChunkStore {
  private readonly chunksOf = new Map<string, string[]>();
  private readonly lastSeen = new Map<string, [id: string, index: number]>();

  pack(json: string): Pieces {
    const pieces: Pieces = [];
    for (const chunk of cut(json)) {
      const run = pieces.at(-1);
      if (Array.isArray(run) && this.chunksOf.get(run[0])?.[run[1] + run[2]] === chunk) run[2]++;
      else {
        const seen = this.lastSeen.get(chunk);
        pieces.push(seen ? [...seen, 1] : chunk);
      }
    }
    return pieces;
  }

  add(id: string, pieces: Pieces): void {
    const chunks = pieces.flatMap((piece) =>
      typeof piece === 'string' ? piece : (this.chunksOf.get(piece[0])?.slice(piece[1], piece[1] + piece[2]) ?? []),
    );
    this.chunksOf.set(id, chunks);
    chunks.forEach((chunk, index) => this.lastSeen.set(chunk, [id, index]));
  }

  text(id: string): string {
    return this.chunksOf.get(id)?.join('') ?? '';
  }
}

/** Cuts around the members of the top object and of its lists. A comma goes with the member that follows it. */
export function cut(json: string): string[] {
  const chunks: string[] = [];
  let [from, depth] = [0, 0];
  const cutAt = (offset: number) => {
    if (depth > 2 || offset === from) return;
    chunks.push(json.slice(from, offset));
    from = offset;
  };
  eachMark(json, (first, offset) => {
    if (first === '{' || first === '[') {
      depth++;
      cutAt(offset + 1);
    } else if (first === ',') cutAt(offset);
    else {
      cutAt(offset);
      depth--;
    }
  });
  // The documents of a message share one string. Switching one off must not store the others again.
  return [...chunks, json.slice(from)].flatMap((chunk) => chunk.split(/(?<=```\\n\\n)/));
}

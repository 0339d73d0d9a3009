import path from 'node:path';
import { readSaved, writeSaved } from './saved';
import type { Embedded, Vector } from './vectors';
import { hashOf } from './words';

/** One file's pieces. `texts` are those that have no vector yet. */
export interface Batch {
  readonly file: string;
  readonly stamp: string;
  readonly pieces: readonly Omit<Embedded, 'vector'>[];
  readonly texts: readonly string[];
}

/** The vectors that one model has given for a workspace's files. */
export class VectorStore {
  readonly loaded: Promise<unknown> | undefined;
  private files = new Map<string, { stamp: string; embedded: Embedded[] }>();
  private readonly savedIn: string | undefined;
  private changed = false;

  constructor(
    readonly model: string,
    directory: string | undefined,
  ) {
    this.savedIn = directory && path.join(directory, `vectors-${hashOf(model).toString(16)}`);
    if (this.savedIn)
      this.loaded = readSaved<{ stamp: string; embedded: Embedded[] }>(this.savedIn).then(
        (saved) => (this.files = saved),
      );
  }

  /** Nothing, unless they are of the file as it is now. */
  of(file: string, stamp: string): readonly Embedded[] | undefined {
    const stored = this.files.get(file);
    return stored?.stamp === stamp ? stored.embedded : undefined;
  }

  batchOf(file: string, stamp: string, passages: readonly (readonly string[])[]): Batch {
    const known = this.vectorsByKey(file);
    const pieces = passages.flatMap((texts, passage) => texts.map((text) => ({ key: hashOf(text), passage })));
    return { file, stamp, pieces, texts: [...new Set(passages.flat())].filter((text) => !known.has(hashOf(text))) };
  }

  /** `vectors` answer the batch's texts in order. A file that was kept back has none. */
  store({ file, stamp, pieces, texts }: Batch, vectors: readonly Vector[]): void {
    const known = this.vectorsByKey(file);
    texts.forEach((text, index) => known.set(hashOf(text), vectors[index]));
    const embedded = pieces.flatMap((piece) => {
      const vector = known.get(piece.key);
      return vector ? [{ ...piece, vector }] : [];
    });
    this.files.set(file, { stamp, embedded });
    this.changed = true;
  }

  async save(exists: (file: string) => boolean): Promise<void> {
    if (!this.savedIn || !this.changed) return;
    this.changed = false;
    for (const file of this.files.keys()) if (!exists(file)) this.files.delete(file);
    await writeSaved(this.savedIn, this.files);
  }

  private vectorsByKey(file: string): Map<number, Vector | undefined> {
    return new Map(this.files.get(file)?.embedded.map(({ key, vector }) => [key, vector]));
  }
}

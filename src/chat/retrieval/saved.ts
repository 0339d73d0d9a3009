/** An index on the disk: a digest, then the data. One that is damaged or of another version reads as absent, and is rebuilt. */
import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { deserialize, serialize } from 'node:v8';

/** Raise it with any change to passages, terms, pieces or their stored form. */
const version = '2';

const digestOf = (bytes: Uint8Array) => createHash('sha1').update(version).update(bytes).digest();

export async function readSaved<T>(file: string): Promise<Map<string, T>> {
  try {
    const bytes = await readFile(file);
    const data = bytes.subarray(20);
    if (digestOf(data).equals(bytes.subarray(0, 20))) return deserialize(data) as Map<string, T>;
  } catch {
    // It is built again.
  }
  return new Map();
}

/** Another window may be reading or writing it, so it is replaced in one step. */
export async function writeSaved(file: string, entries: ReadonlyMap<string, unknown>): Promise<void> {
  const data = serialize(entries);
  const temporary = `${file}.${randomUUID()}`;
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  try {
    await writeFile(temporary, [digestOf(data), data], { mode: 0o600 });
    await rename(temporary, file);
  } finally {
    await rm(temporary, { force: true });
  }
}

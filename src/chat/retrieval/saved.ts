/** An index on the disk: a digest, then the data. One that is damaged or of another version reads as absent, and is rebuilt. */
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { deserialize, serialize } from 'node:v8';
import { replaceFile } from '../../rounds/log/replace-file';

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
  await replaceFile(file, [digestOf(data), data]);
}

import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { readdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { InputError } from './errors';
import type { Workspace } from './workspace';

export const largestFileBytes = 16 * 1024 * 1024;

export interface TextFile {
  /** With `\n` line ends and no byte order mark, however the file was saved. */
  readonly text: string;
  readonly unsaved: boolean;
}

/** Throws, with a reason fit to show, for anything but a text file within the size limit. */
export async function readTextFile(workspace: Workspace, file: string): Promise<TextFile> {
  const unsaved = workspace.unsavedText(file);
  if (unsaved !== undefined) checkSize(Buffer.byteLength(unsaved), largestFileBytes);
  const text = unsaved ?? decodeText(await readBytes(file));
  return { text: plainLines(text), unsaved: unsaved !== undefined };
}

export const plainLines = (text: string): string => text.replace(/\r\n?/g, '\n');

export async function readBytes(file: string, limit = largestFileBytes): Promise<Buffer> {
  const stats = await stat(file);
  if (!stats.isFile()) throw new InputError(stats.isDirectory() ? 'it is a folder' : 'it is not a regular file');
  checkSize(stats.size, limit);
  return readFile(file);
}

export function checkSize(bytes: number, limit: number): void {
  if (bytes > limit) throw new InputError(`it is over the limit of ${limit / 1024 / 1024} MB`);
}

export function decodeText(bytes: Uint8Array): string {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  if (encoding === 'utf-8' && bytes.includes(0)) {
    throw new InputError('it is binary, or UTF-16 without a byte order mark');
  }
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`it is not valid ${encoding.toUpperCase()} text; save it as UTF-8`);
  }
}

/** A final line end closes the last line; it does not open another. */
export const linesOf = (text: string): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);

/** Finds a file in any letter case, so that a project gives the same prompt on every file system. */
export async function findInAnyCase(directory: string, relative: string): Promise<string | undefined> {
  let found = directory;
  for (const segment of relative.split('/')) {
    const names = await readdir(found).catch((): string[] => []);
    const name = names.includes(segment) ? segment : names.find((each) => each.toLowerCase() === segment.toLowerCase());
    if (name === undefined) return undefined;
    found = path.join(found, name);
  }
  return found;
}

import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { isAscii, isUtf8 } from 'node:buffer';
import { readdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { InputError } from './errors';
import type { Workspace } from './workspace';

export const largestFileBytes = 16 * 1024 * 1024;

export interface TextFile {
  /** With `\n` line ends and no byte order mark, however the file was saved. */
  readonly text: string;
  readonly unsaved: boolean;
  /** Whether bytes that its encoding does not have were replaced, so that the text is not all that the file says. */
  readonly replaced: boolean;
}

/** What a decoder puts in place of bytes that it cannot read. */
export const replacementMark = '\uFFFD';

/** Throws, with a reason fit to show, for anything but a text file within the size limit. */
export async function readTextFile(workspace: Workspace, file: string): Promise<TextFile> {
  const unsaved = workspace.unsavedText(file);
  if (unsaved !== undefined) {
    checkSize(Buffer.byteLength(unsaved), largestFileBytes);
    return { text: plainLines(unsaved), unsaved: true, replaced: false };
  }
  const bytes = await readBytes(file);
  // Asking the editor takes a message to its window, and nearly every file reads the same in any encoding.
  const isPlain = isAscii(bytes) && !bytes.includes(0);
  const text = workspace.decode && !isPlain ? await workspace.decode(bytes, file) : decodeText(bytes);
  if (text.includes('\0')) throw new InputError(binaryReason);
  return { text: plainLines(text), unsaved: false, replaced: text.includes(replacementMark) && !isUtf8(bytes) };
}

/** For a text that will be written back. */
export function checkNothingReplaced({ replaced }: TextFile, file: string): void {
  if (replaced) throw wouldDamage(file);
}

export const wouldDamage = (file: string): InputError =>
  new InputError(
    `${path.basename(file)} has bytes that its encoding cannot read, and a write would destroy them. Reopen it with the right encoding, or set files.encoding`,
  );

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

export const binaryReason = 'it is binary, or UTF-16 without a byte order mark';

/** Bytes that the encoding does not have become `replacementMark`. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  if (encoding === 'utf-8' && bytes.includes(0)) throw new InputError(binaryReason);
  return new TextDecoder(encoding).decode(bytes);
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

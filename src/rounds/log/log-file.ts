import { constants, createReadStream } from 'node:fs';
import { mkdir, open, readFile, stat, type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { parsedOrNothing } from '../../formats/json';
import { eachInTurns } from '../../threads/in-turns';
import { codeOf, InputError, reasonOf } from '../../workspace/errors';
import { entrySchema, headerSchema, logVersion, titleOf, type Entry } from './entries';
import { upgraded } from './version-1';

export interface Log {
  readonly entries: Entry[];
  /** The numbers of the lines that could not be read. */
  readonly damagedLines: number[];
}

/**
 * One chat's JSON Lines file. It is only ever appended to, and a write is on the disk when it resolves. Several windows
 * may append to it: each write is one call of the system, so their lines do not mix.
 */
export class LogFile {
  /** How many bytes are known here. They end with a line end, and anything after them is another window's or is torn. */
  private known = 0;
  private isCreated = false;

  constructor(readonly file: string) {}

  get exists(): boolean {
    return this.isCreated;
  }

  async read(): Promise<Log> {
    const bytes = await readFile(this.file);
    // A crash can tear the last line. What it held was never acknowledged, so it is dropped and is not damage.
    const { entries, damagedLines } = await parsedLog(new TextDecoder().decode(bytes));
    this.known = bytes.lastIndexOf('\n') + 1;
    this.isCreated = true;
    return { entries, damagedLines };
  }

  /** What has been appended since the last read or write. It may repeat entries that were written here. */
  async readNew(): Promise<Entry[]> {
    const { size = 0 } = (await stat(this.file).catch(() => undefined)) ?? {};
    if (size <= this.known) return [];
    const bytes = await buffer(createReadStream(this.file, { start: this.known }));
    this.known += bytes.lastIndexOf('\n') + 1;
    this.isCreated = true;
    return bytes
      .toString()
      .split('\n')
      .flatMap((line) => entryIn(line) ?? []);
  }

  async append(entries: readonly Entry[]): Promise<void> {
    try {
      await mkdir(path.dirname(this.file), { recursive: true, mode: 0o700 });
      const { O_APPEND, O_CREAT, O_RDWR } = constants;
      const handle = await open(this.file, O_RDWR | O_APPEND | (this.exists ? 0 : O_CREAT), 0o600);
      await this.appendThrough(handle, entries).finally(() => handle.close());
    } catch (error) {
      const reason = codeOf(error) === 'ENOENT' ? 'its file has been deleted' : reasonOf(error);
      throw new InputError(`The chat could not be saved: ${reason}.`);
    }
  }

  private async appendThrough(handle: FileHandle, entries: readonly Entry[]): Promise<void> {
    const { size } = await handle.stat();
    if (size < this.known) throw new InputError('its file has been cut short; open it again from Past Chats');
    const start = size ? await this.closingOf(handle, size) : linesOf([header]);
    const bytes = Buffer.from(start + linesOf(entries));
    let written = 0;
    const isOnlyWriter = async () => (await handle.stat()).size === size + written;
    try {
      // Only a disk that fills up takes part of a write, and the next try then gives the reason.
      while (written < bytes.length) written += (await handle.write(bytes, written)).bytesWritten;
      await handle.datasync();
    } catch (error) {
      if (await isOnlyWriter()) await handle.truncate(size).catch(() => undefined);
      throw error;
    }
    this.isCreated = true;
    if (size === this.known && (await isOnlyWriter())) this.known += written;
  }

  /** What must end the last line before more is written. */
  private async closingOf(handle: FileHandle, size: number): Promise<string> {
    if (size === this.known) return '';
    const { buffer: lastByte } = await handle.read(Buffer.alloc(1), 0, 1, size - 1);
    if (lastByte.toString() === '\n') return '';
    const unknown = Buffer.alloc(size - this.known);
    await handle.read(unknown, 0, unknown.length, this.known);
    const lastLine = unknown.subarray(unknown.lastIndexOf('\n') + 1).toString();
    return `${entryIn(lastLine) ? '' : tornMark}\n`;
  }
}

const header = { type: 'context-inspector-chat', version: logVersion };

const linesOf = (values: readonly object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

/** A whole log to pass on. It says how many entries it has, so that a copy which is cut short is known as one. */
export const logText = (entries: readonly Entry[]): string =>
  linesOf([{ ...header, entries: entries.length }, ...entries]);

/** Whether a text opens as a log does. */
export const isLog = (text: string): boolean =>
  headerSchema.safeParse(parsedOrNothing(text.slice(0, 200).trimStart().split('\n', 1)[0] ?? '')).success;

/** Reads a log that has been passed on. The line at which it is cut short counts as damaged. */
export async function readLog(text: string): Promise<Log> {
  const { entries, damagedLines, cutAt } = await parsedLog(text);
  return { entries, damagedLines: cutAt === undefined ? damagedLines : [...damagedLines, cutAt] };
}

async function parsedLog(text: string): Promise<Log & { readonly cutAt?: number }> {
  const { lines, promised } = entryLines(text);
  const firstLineNumber = text.split('\n').length - lines.length + 1;
  const last = lines.length - 1;
  const entries: Entry[] = [];
  const damagedLines: number[] = [];
  let isTorn = false;
  await eachInTurns(lines, (line, index) => {
    const entry = entryIn(line);
    if (entry) entries.push(entry);
    else if (index === last) isTorn = line.trim() !== '';
    else if (line.trim() && !line.trimEnd().endsWith(tornMark)) damagedLines.push(firstLineNumber + index);
  });
  const isCut = isTorn || entries.length + damagedLines.length < promised;
  return { entries, damagedLines, cutAt: isCut ? firstLineNumber + last : undefined };
}

/** Parses only the lines that can hold a title, so that listing many long chats stays quick. */
export async function readTitle(file: string): Promise<string> {
  const { lines } = entryLines(new TextDecoder().decode(await readFile(file)));
  const renamed = lines.findLast((line) => line.startsWith('{"type":"title"'));
  const question = lines.find((line) => line.startsWith('{"type":"message"'));
  return titleOf([renamed, question].flatMap((line) => entryIn(line ?? '') ?? []));
}

const entryIn = (line: string) => entrySchema.safeParse(upgraded(parsedOrNothing(line))).data;

/** `promised` is how many entries the first line says that there are at least. */
function entryLines(text: string): { lines: string[]; promised: number } {
  const [first = '', ...lines] = text.trimStart().split('\n');
  const { version, entries = 0 } = headerSchema.safeParse(parsedOrNothing(first)).data ?? {};
  if (version === undefined) throw new InputError('it is not a chat log');
  if (!lines.length) throw new InputError('it is cut short after its first line');
  if (version > logVersion) throw new InputError('a newer Context Inspector wrote it; update the extension');
  return { lines, promised: entries };
}

/** Closes a torn line, so that it is still known as torn when it is no longer the last. */
const tornMark = ' (torn)';

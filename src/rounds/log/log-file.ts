import { mkdir, open, readFile } from 'node:fs/promises';
import path from 'node:path';
import { parsedOrNothing } from '../../formats/json';
import { eachInTurns } from '../../threads/in-turns';
import { InputError, reasonOf } from '../../workspace/errors';
import { entrySchema, headerSchema, logVersion, titleOf, type Entry } from './entries';
import { upgraded } from './version-1';

export interface Log {
  readonly entries: Entry[];
  /** The numbers of the lines that could not be read. */
  readonly damagedLines: number[];
  /** What must close the last line before more is written, when the text does not end with a line end. */
  readonly closing: string;
}

/** One chat's JSON Lines file. It is only ever appended to, and a write is on the disk when it resolves. */
export class LogFile {
  /** The size after our last read or write. Any other size means that another window has written. */
  private size = 0;
  private closing = '';

  constructor(readonly file: string) {}

  get exists(): boolean {
    return this.size > 0;
  }

  async read(): Promise<Log> {
    const bytes = await readFile(this.file);
    const log = await readLog(new TextDecoder().decode(bytes));
    this.size = bytes.length;
    this.closing = log.closing;
    return log;
  }

  async append(entries: readonly Entry[]): Promise<void> {
    try {
      await mkdir(path.dirname(this.file), { recursive: true, mode: 0o700 });
      const handle = await open(this.file, 'a+', 0o600);
      try {
        if ((await handle.stat()).size !== this.size)
          throw new InputError('another window has changed it; open it again from Past Chats');
        const text = this.exists ? this.closing + linesOf(entries) : logText(entries);
        try {
          await handle.appendFile(text);
          await handle.datasync();
        } catch (error) {
          await handle.truncate(this.size).catch(() => undefined);
          throw error;
        }
        this.size = (await handle.stat()).size;
        this.closing = '';
      } finally {
        await handle.close();
      }
    } catch (error) {
      throw new InputError(`The chat could not be saved: ${reasonOf(error)}.`);
    }
  }
}

const linesOf = (values: readonly object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

/** A whole log that holds these entries. */
export const logText = (entries: readonly Entry[]): string =>
  linesOf([{ type: 'context-inspector-chat', version: logVersion }, ...entries]);

/** Whether a text opens as a log does. */
export const isLog = (text: string): boolean =>
  headerSchema.safeParse(parsedOrNothing(text.slice(0, 200).trimStart().split('\n', 1)[0] ?? '')).success;

export async function readLog(text: string): Promise<Log> {
  const lines = entryLines(text);
  const firstLineNumber = text.split('\n').length - lines.length + 1;
  const entries: Entry[] = [];
  const damagedLines: number[] = [];
  let closing = '';
  await eachInTurns(lines, (line, index) => {
    const entry = entryIn(line);
    // A crash can tear the last line. What it held was never acknowledged, so it is dropped and is not damage.
    const isLast = index === lines.length - 1;
    if (isLast) closing = line && `${entry ? '' : tornMark}\n`;
    if (entry) entries.push(entry);
    else if (line.trim() && !isLast && !line.trimEnd().endsWith(tornMark)) damagedLines.push(firstLineNumber + index);
  });
  return { entries, damagedLines, closing };
}

/** Parses only the lines that can hold a title, so that listing many long chats stays quick. */
export async function readTitle(file: string): Promise<string> {
  const lines = entryLines(new TextDecoder().decode(await readFile(file)));
  const renamed = lines.findLast((line) => line.startsWith('{"type":"title"'));
  const question = lines.find((line) => line.startsWith('{"type":"message"'));
  return titleOf([renamed, question].flatMap((line) => entryIn(line ?? '') ?? []));
}

const entryIn = (line: string) => entrySchema.safeParse(upgraded(parsedOrNothing(line))).data;

function entryLines(text: string): string[] {
  const [first = '', ...lines] = text.trimStart().split('\n');
  const header = headerSchema.safeParse(parsedOrNothing(first)).data;
  if (!header || !lines.length) throw new InputError('it is not a chat log');
  if (header.version > logVersion) throw new InputError('a newer Context Inspector wrote it; update the extension');
  return lines;
}

/** Closes a torn line, so that it is still known as torn when it is no longer the last. */
const tornMark = ' (torn)';

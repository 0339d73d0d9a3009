import { mkdir, open, readFile } from 'node:fs/promises';
import path from 'node:path';
import { parsedOrNothing } from '../../formats/json';
import { InputError, reasonOf } from '../../workspace/errors';
import { entrySchema, headerSchema, logVersion, titleOf, type Entry } from './entries';
import { upgraded } from './version-1';

interface Log {
  readonly entries: Entry[];
  /** The numbers of the lines that could not be read. */
  readonly damagedLines: number[];
}

/** One chat's JSON Lines file. It is only ever appended to, and a write is on the disk when it resolves. */
export class LogFile {
  /** The size after our last read or write. Any other size means that another window has written. */
  private size = 0;
  /** What closes the last line, when the file does not end with a line end. */
  private closing = '';

  constructor(readonly file: string) {}

  get exists(): boolean {
    return this.size > 0;
  }

  async read(): Promise<Log> {
    const bytes = await readFile(this.file);
    this.size = bytes.length;
    const lines = entryLines(bytes);
    const log: Log = { entries: [], damagedLines: [] };
    lines.forEach((line, index) => {
      const entry = entryIn(line);
      // A crash can tear the last line. What it held was never acknowledged, so it is dropped and is not damage.
      const isLast = index === lines.length - 1;
      if (isLast) this.closing = line && `${entry ? '' : tornMark}\n`;
      if (entry) log.entries.push(entry);
      else if (line.trim() && !isLast && !line.endsWith(tornMark)) log.damagedLines.push(index + 2);
    });
    return log;
  }

  async append(entries: readonly Entry[]): Promise<void> {
    try {
      await mkdir(path.dirname(this.file), { recursive: true, mode: 0o700 });
      const handle = await open(this.file, 'a+', 0o600);
      try {
        if ((await handle.stat()).size !== this.size)
          throw new InputError('another window has changed it; open it again from Past Chats');
        const header = { type: 'context-inspector-chat', version: logVersion };
        const opening = this.exists ? this.closing : `${JSON.stringify(header)}\n`;
        try {
          await handle.appendFile(opening + entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
          await handle.datasync();
        } catch (error) {
          await handle.truncate(this.size).catch(() => undefined);
          throw error;
        }
        [this.size, this.closing] = [(await handle.stat()).size, ''];
      } finally {
        await handle.close();
      }
    } catch (error) {
      throw new InputError(`The chat could not be saved: ${reasonOf(error)}.`);
    }
  }
}

/** Parses only the lines that can hold a title, so that listing many long chats stays quick. */
export async function readTitle(file: string): Promise<string> {
  const lines = entryLines(await readFile(file));
  const [renamed, question] = [
    lines.findLast((line) => line.startsWith('{"type":"title"')),
    lines.find((line) => line.startsWith('{"type":"message"')),
  ];
  return titleOf([renamed, question].flatMap((line) => entryIn(line ?? '') ?? []));
}

const entryIn = (line: string) => entrySchema.safeParse(upgraded(parsedOrNothing(line))).data;

function entryLines(bytes: Uint8Array): string[] {
  const [first = '', ...lines] = new TextDecoder().decode(bytes).split('\n');
  const header = headerSchema.safeParse(parsedOrNothing(first)).data;
  if (!header || !lines.length) throw new InputError('it is not a chat log');
  if (header.version > logVersion) throw new InputError('a newer Context Inspector wrote it; update the extension');
  return lines;
}

/** Closes a torn line, so that it is still known as torn when it is no longer the last. */
const tornMark = ' (torn)';

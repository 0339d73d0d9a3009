/** What a chat keeps beside its log: state that is replaced as it changes, and so has no place in a file that only grows. */
import { readdir, readFile, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import type * as z from 'zod';
import { parsedOrNothing } from '../../formats/json';
import { Queue } from '../../shared/queue';
import { replaceFile } from './replace-file';

const ending = '.state';

export class SideFile<State> {
  private readonly file: string;
  /** What the file holds, as far as this window knows. Empty when there is no file. */
  private text = '';
  private readonly writes = new Queue();

  constructor(
    log: string,
    private readonly schema: z.ZodType<State>,
  ) {
    this.file = log + ending;
  }

  async read(): Promise<State | undefined> {
    this.text = await readFile(this.file, 'utf8').catch(() => '');
    return this.schema.safeParse(parsedOrNothing(this.text)).data;
  }

  /** `state` is asked when the writes before this one have ended. If it gives nothing, the file is removed. */
  write(state: () => Promise<State | undefined>): Promise<void> {
    return this.writes.add(async () => this.replaceWith(await state()));
  }

  private async replaceWith(state: State | undefined): Promise<void> {
    const text = state ? JSON.stringify(state) : '';
    if (text === this.text) return;
    await (text ? replaceFile(this.file, text) : rm(this.file, { force: true }));
    this.text = text;
  }
}

/** The logs that have a side file, whether or not they exist yet, with the time of its last change. Oldest first. */
export async function logsWithSideFiles(directory: string): Promise<{ file: string; changed: number }[]> {
  const names = (await readdir(directory).catch(() => [])).filter((name) => name.endsWith(ending));
  const logs = names.map(async (name) => {
    const found = await stat(path.join(directory, name)).catch(() => undefined);
    return found ? { file: path.join(directory, name.slice(0, -ending.length)), changed: found.mtimeMs } : [];
  });
  return (await Promise.all(logs)).flat().sort((a, b) => a.changed - b.changed);
}

/** Removes a chat from the disk, with its side file. */
export async function deleteChat(log: string): Promise<void> {
  await Promise.all([log, log + ending].map((file) => rm(file, { force: true })));
}

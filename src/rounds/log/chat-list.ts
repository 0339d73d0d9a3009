import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { reasonOf } from '../../workspace/errors';
import { newId } from './entries';
import { readTitle } from './log-file';

export interface SavedChat {
  readonly file: string;
  readonly title: string;
  readonly changed: Date;
  /** Set for one that has no log yet, and only a side file. */
  readonly neverSent?: boolean;
}

export const newChatFile = (directory: string): string => path.join(directory, `${newId()}.jsonl`);

/** Newest first. A file that cannot be read is listed too, so that it can be seen and deleted. */
export async function listChats(directory: string, most = Infinity): Promise<SavedChat[]> {
  const chats: SavedChat[] = [];
  for (const { file, changed } of (await logsIn(directory)).reverse().slice(0, most)) {
    const known = titles.get(file);
    const title =
      known?.changed === changed
        ? known.title
        : await readTitle(file).catch((error: unknown) => `${path.basename(file)}: ${reasonOf(error)}`);
    titles.set(file, { changed, title });
    chats.push({ file, title, changed: new Date(changed) });
  }
  return chats;
}

const titles = new Map<string, { changed: number; title: string }>();

/** Oldest first. */
export async function logsIn(directory: string): Promise<{ file: string; size: number; changed: number }[]> {
  const files = (await readdir(directory).catch(() => []))
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => path.join(directory, name));
  const logs = await Promise.all(
    files.map((file) =>
      stat(file).then(
        ({ size, mtimeMs: changed }) => [{ file, size, changed }],
        () => [],
      ),
    ),
  );
  return logs.flat().sort((a, b) => a.changed - b.changed);
}

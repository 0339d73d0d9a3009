import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { reasonOf } from '../workspace/errors';
import { newId } from './entries';
import { readTitle } from './log-file';

export interface SavedChat {
  readonly file: string;
  readonly title: string;
  readonly changed: Date;
}

export const newChatFile = (directory: string): string => path.join(directory, `${newId()}.jsonl`);

/** Newest first. A file that cannot be read is listed too, so that it can be seen and deleted. */
export async function listChats(directory: string): Promise<SavedChat[]> {
  const chats: SavedChat[] = [];
  for (const name of await readdir(directory).catch(() => [])) {
    if (!name.endsWith('.jsonl')) continue;
    const file = path.join(directory, name);
    const title = await readTitle(file).catch((error: unknown) => `${name}: ${reasonOf(error)}`);
    chats.push({ file, title, changed: (await stat(file)).mtime });
  }
  return chats.sort((a, b) => b.changed.getTime() - a.changed.getTime());
}

import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { findInAnyCase } from './text-file';
import { slashedRelative, type Folder } from './workspace';

/** The files at any depth of a well-known directory, whatever git ignores. `name` is the path below that directory. */
export async function filesIn(
  folder: Folder,
  relative: string,
  pattern: RegExp,
): Promise<{ file: string; name: string }[]> {
  const directory = await findInAnyCase(folder.path, relative);
  if (!directory) return [];
  const names = await readdir(directory, { recursive: true }).catch((): string[] => []);
  return names
    .map((name) => path.join(directory, name))
    .map((file) => ({ file, name: slashedRelative(directory, file) }))
    .filter(({ name }) => pattern.test(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

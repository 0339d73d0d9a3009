import { existsSync } from 'node:fs';
import path from 'node:path';
import { readTextFile } from '../../workspace/text-file';
import { confine, folderOf, type Workspace } from '../../workspace/workspace';
import type { FileEditor } from './tool';

/** The text of one of our own files, or nothing if it is yet to be made. A workspace's link must not lead a write outside. */
export async function textIfAny(workspace: Workspace, file: string): Promise<string | undefined> {
  let existing = file;
  while (!existsSync(existing) && path.dirname(existing) !== existing) existing = path.dirname(existing);
  if (folderOf(workspace.folders, file)) await confine(workspace, existing);
  return existing === file ? (await readTextFile(workspace, file)).text : undefined;
}

/** Through the editor, so that the file keeps its encoding and the change can be undone there. */
export async function rewriteFile(
  { workspace, editor }: { workspace: Workspace; editor: FileEditor },
  file: string,
  change: (text: string) => string,
): Promise<void> {
  const before = await textIfAny(workspace, file);
  await (before === undefined
    ? editor.create(file, change(''))
    : editor.replace(file, before, 0, before.length, change(before)));
}

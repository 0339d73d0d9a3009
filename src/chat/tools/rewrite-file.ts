import { existsSync } from 'node:fs';
import path from 'node:path';
import { checkMayLoad } from '../../workspace/exclusion/may-load';
import { checkNothingReplaced, readTextFile, type TextFile } from '../../workspace/text-file';
import { folderOf, type Workspace } from '../../workspace/workspace';
import type { FileEditor } from './tool';

/** One of our own files, or nothing if it is yet to be made. A workspace's link must not lead a write astray. */
export async function readIfAny(workspace: Workspace, file: string): Promise<TextFile | undefined> {
  let existing = file;
  while (!existsSync(existing) && path.dirname(existing) !== existing) existing = path.dirname(existing);
  if (folderOf(workspace.folders, file)) await checkMayLoad(workspace, existing);
  return existing === file ? readTextFile(workspace, file) : undefined;
}

/**
 * Through the editor, so that the file keeps its encoding and the change can be undone there. A file in which the
 * user has unsaved changes is changed in the editor alone.
 */
export async function rewriteFile(
  { workspace, editor }: { workspace: Workspace; editor: FileEditor },
  file: string,
  change: (text: string) => string,
): Promise<void> {
  const before = await readIfAny(workspace, file);
  if (!before) return editor.create(file, change(''));
  const after = change(before.text);
  if (after === before.text) return;
  checkNothingReplaced(before, file);
  await editor.replace(file, before.text, 0, before.text.length, after);
}

import { lstat } from 'node:fs/promises';
import path from 'node:path';
import { InputError, reasonOf } from '../../workspace/errors';
import { checkNotIgnored } from '../../workspace/exclusion/ignore-rules';
import { reachable, walk, type Walked } from '../../workspace/walk';
import { folderOf, resolveShownPath, type Workspace } from '../../workspace/workspace';
import { Refusal } from './tool';

/** Runs `use` on a path that a model gave, if tools may touch it. A failure names the path. */
export async function withToolPath<T>(
  workspace: Workspace,
  given: string,
  use: (file: string, isDirectory: boolean) => Promise<T> | T,
): Promise<T> {
  try {
    // The target is spelt as the disk spells it, and so as the editor knows it.
    const { target, isDirectory } = await reachable(workspace, inWorkspace(workspace, given));
    return await use(target, isDirectory);
  } catch (error) {
    throw refusal(given, error);
  }
}

/** Where a file that may not exist yet would be, if tools may touch it. */
export async function newToolPath(workspace: Workspace, given: string): Promise<string> {
  try {
    const file = inWorkspace(workspace, given);
    let existing = file;
    // A broken link counts as existing, so that it is refused and not written through.
    while (!(await lstat(existing).catch(() => undefined))) existing = path.dirname(existing);
    const target = path.join((await reachable(workspace, existing)).target, path.relative(existing, file));
    await checkNotIgnored(workspace, target, false);
    return target;
  } catch (error) {
    throw refusal(given, error);
  }
}

/** Checked before the disk is touched, so that the answer says nothing of what exists outside. */
function inWorkspace(workspace: Workspace, given: string): string {
  const file = resolveShownPath(workspace, given.replaceAll('\\', '/'));
  if (!folderOf(workspace.folders, file)) throw new InputError('it is outside the workspace');
  return file;
}

const refusal = (given: string, error: unknown) =>
  new Refusal(
    `tools cannot use ${given}: ${reasonOf(error).replace(/\.$/, '')}`,
    'See which files they can use',
    'list_files',
    {},
  );

/** The files at or below a path. No path, or `.`, means every open folder. */
export async function* filesAt(workspace: Workspace, given: string | undefined): AsyncGenerator<Walked> {
  if (given && given !== '.') {
    yield* await withToolPath(workspace, given, (file, isDirectory) =>
      isDirectory ? walk(workspace, file) : [{ file }],
    );
    return;
  }
  if (!workspace.folders.length) throw new InputError('no folder is open');
  for (const folder of workspace.folders) yield* walk(workspace, folder.path);
}

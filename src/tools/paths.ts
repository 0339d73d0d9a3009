import { InputError, reasonOf } from '../workspace/errors';
import { reachable, walk, type Walked } from '../workspace/walk';
import { folderOf, resolveShownPath, type Workspace } from '../workspace/workspace';

/** Runs `use` on a path that a model gave, if tools may touch it. A failure names the path. */
export async function withToolPath<T>(
  workspace: Workspace,
  given: string,
  use: (file: string, isDirectory: boolean) => Promise<T> | T,
): Promise<T> {
  try {
    const file = resolveShownPath(workspace, given.replaceAll('\\', '/'));
    // Checked before the disk is touched, so that the answer says nothing of what exists outside.
    if (!folderOf(workspace.folders, file)) throw new InputError('it is outside the workspace');
    // The target is spelt as the disk spells it, and so as the editor knows it.
    const { target, isDirectory } = await reachable(workspace, file);
    return await use(target, isDirectory);
  } catch (error) {
    throw new InputError(`cannot read ${given}: ${reasonOf(error)}`);
  }
}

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

import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { giveWay } from '../threads/in-turns';
import { reasonOf } from './errors';
import { checkNotIgnored, enter, rulesInside, whyIgnored, type IgnoreRules } from './exclusion/ignore-rules';
import { confine, type Workspace } from './workspace';

export interface Walked {
  readonly file: string;
  /** Why this file, or this whole directory, is passed over. */
  readonly skipped?: string;
}

/** A reason of the caller's own to skip a file or a directory. */
type PassOver = (name: string, isDirectory: boolean) => string | undefined;

/** Every file below a directory, in an order that is the same on every machine. */
export async function* walk(workspace: Workspace, directory: string, passOver?: PassOver): AsyncGenerator<Walked> {
  const rules = await rulesInside(workspace, directory);
  const isOpenFolder = workspace.folders.some((folder) => folder.path === directory);
  // The rules name files where they really are. A folder outside the workspace has none but its own.
  const target = isOpenFolder ? directory : await confine(workspace, directory).catch(() => directory);
  yield* walkWith(workspace, target, target === directory ? rules : await rulesInside(workspace, target), passOver);
}

async function* walkWith(
  workspace: Workspace,
  directory: string,
  rules: IgnoreRules,
  passOver?: PassOver,
): AsyncGenerator<Walked> {
  const entries = await readdir(directory, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    await giveWay();
    const file = path.join(directory, entry.name);
    try {
      const isOpenFolder = workspace.folders.some((folder) => folder.path === file);
      const skipped = isOpenFolder
        ? 'it is open as a folder of its own'
        : (whyIgnored(rules, file, entry.isDirectory()) ?? passOver?.(entry.name, entry.isDirectory()));
      if (skipped) yield { file, skipped };
      else if (entry.isDirectory()) yield* walkWith(workspace, file, await enter(workspace, rules, file), passOver);
      else if (entry.isSymbolicLink()) yield await followLink(workspace, file);
      else yield { file };
    } catch (error) {
      yield { file, skipped: reasonOf(error) };
    }
  }
}

async function followLink(workspace: Workspace, file: string): Promise<Walked> {
  const { isDirectory } = await reachable(workspace, file);
  return isDirectory ? { file, skipped: 'it is a link to a folder' } : { file };
}

/** Throws unless both a path and what it links to lie in the workspace and are not ignored. */
export async function reachable(workspace: Workspace, file: string): Promise<{ target: string; isDirectory: boolean }> {
  const target = await confine(workspace, file);
  const isDirectory = (await stat(target)).isDirectory();
  for (const each of new Set([file, target])) {
    await (isDirectory ? rulesInside(workspace, each) : checkNotIgnored(workspace, each, false));
  }
  return { target, isDirectory };
}

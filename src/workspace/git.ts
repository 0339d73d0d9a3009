import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { codeOf, InputError } from './errors';
import { excludedAmong } from './exclusion/ignore-rules';
import { largestFileBytes, replacementMark } from './text-file';
import { slashedRelative, type Folder, type Workspace } from './workspace';

/** Staged and unstaged changes to tracked files, without those that the configuration excludes. */
export async function uncommittedDiff(
  workspace: Workspace,
  folder: Folder,
): Promise<{ diff: string; excluded: string[] }> {
  // A repository's own settings can make git start other programs.
  if (!workspace.trusted) throw new InputError('git does not run in an untrusted workspace');
  await git(folder, ['rev-parse', '--git-dir']);
  const base = await git(folder, ['rev-parse', '--verify', 'HEAD']).then(
    () => 'HEAD',
    () => '--cached',
  );
  // With `diff.submodule` set, git would add a submodule's own changes, on which no path given here has any effect.
  const diff = ['diff', base, '--relative', '--no-color', '--no-ext-diff', '--no-textconv', '--submodule=short'];
  const changed = (await git(folder, [...diff, '--name-only', '--no-renames', '-z'])).split('\0').filter(Boolean);
  const excluded = (
    await excludedAmong(
      workspace,
      changed.map((name) => path.join(folder.path, name)),
    )
  ).map((file) => slashedRelative(folder.path, file));
  return {
    diff: await git(folder, [...diff, '--', '.', ...excluded.map(without)]),
    excluded,
  };
}

/** The pathspec that leaves a file out. Bytes of its name that are not UTF-8 cannot be passed back, so they match any. */
const without = (name: string) => `:(exclude,glob)${name.replace(/[\\*?[]/g, '\\$&').replaceAll(replacementMark, '*')}`;

async function git(folder: Folder, args: string[]): Promise<string> {
  try {
    const options = { maxBuffer: largestFileBytes, timeout: 30_000 };
    return (await promisify(execFile)('git', ['-C', folder.path, '-c', 'core.quotePath=false', ...args], options))
      .stdout;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') throw new InputError('git is not installed');
    if (codeOf(error) === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') throw new InputError('it is over the limit of 16 MB');
    const stderr = error instanceof Object && 'stderr' in error ? String(error.stderr) : '';
    if (stderr.includes('not a git repository')) throw new InputError('the folder is not in a git repository');
    throw new InputError(`git failed: ${stderr.split('\n')[0] || 'it did not finish in 30 s'}`);
  }
}

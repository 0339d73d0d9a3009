import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { readConfig } from './config';
import { codeOf, InputError } from './errors';
import { excludedBy } from './exclusion/ignore-rules';
import { largestFileBytes } from './text-file';
import type { Folder, Workspace } from './workspace';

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
  const diff = ['diff', base, '--relative', '--no-color', '--no-ext-diff', '--no-textconv'];
  const changed = (await git(folder, [...diff, '--name-only', '--no-renames', '-z'])).split('\0').filter(Boolean);
  const excluded = changed.filter(excludedBy(await readConfig(workspace, folder)));
  return {
    diff: await git(folder, [...diff, '--', '.', ...excluded.map((file) => `:(exclude,literal)${file}`)]),
    excluded,
  };
}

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

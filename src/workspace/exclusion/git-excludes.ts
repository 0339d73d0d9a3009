/** Where git keeps the ignore rules that stand in no `.gitignore`. */
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import type { Workspace } from '../workspace';

export const isRepositoryTop = (directory: string): boolean => existsSync(path.join(directory, '.git'));

/** Those that exist, the one that takes precedence first. `top` is the top of a repository, worktree or submodule. */
export async function excludeFilesOf(workspace: Workspace, top: string): Promise<string[]> {
  const files = [path.join(await commonDirectory(top), 'info', 'exclude'), await personalFile(workspace, top)];
  const stats = await Promise.all(files.map((file) => stat(file).catch(() => undefined)));
  return files.filter((_, index) => stats[index]?.isFile());
}

/** Changes whenever the exclude files of the repository around a directory do. No watcher sees those outside it. */
export async function excludesStamp(workspace: Workspace, directory: string): Promise<string> {
  const parent = path.dirname(directory);
  if (!isRepositoryTop(directory)) return parent === directory ? '' : excludesStamp(workspace, parent);
  const files = await excludeFilesOf(workspace, directory);
  return JSON.stringify(await Promise.all(files.map((file) => readFile(file, 'utf8').catch(() => ''))));
}

/**
 * In a worktree or a submodule, `.git` is a file that points elsewhere. The pointers are followed without git, which
 * may be missing, and which refuses to answer in a repository that another user owns, as is usual in a container.
 */
async function commonDirectory(top: string): Promise<string> {
  const pointerIn = async (file: string) => (await readFile(file, 'utf8').catch(() => '')).trim();
  const own = path.resolve(top, /^gitdir: (.+)/.exec(await pointerIn(path.join(top, '.git')))?.[1] ?? '.git');
  return path.resolve(own, await pointerIn(path.join(own, 'commondir')));
}

const answerMilliseconds = 10_000;
/** This is asked for every file that a tool touches, so git's answer may be a few seconds old. */
const answers = new Map<string, { at: number; file: Promise<string> }>();

/** Only git knows `core.excludesFile`, since its settings have several levels and can include each other. */
async function personalFile({ trusted }: Workspace, top: string): Promise<string> {
  const usual = path.join(process.env.XDG_CONFIG_HOME || path.join(homedir(), '.config'), 'git', 'ignore');
  if (!trusted) return usual;
  const known = answers.get(top);
  if (known && Date.now() - known.at < answerMilliseconds) return known.file;
  const file = promisify(execFile)('git', ['-C', top, 'config', '--path', 'core.excludesFile'], {
    timeout: 10_000,
  }).then(
    ({ stdout }) => path.resolve(top, stdout.trim()),
    () => usual,
  );
  answers.set(top, { at: Date.now(), file });
  return file;
}

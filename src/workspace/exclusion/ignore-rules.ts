import ignore, { type Ignore } from 'ignore';
import path from 'node:path';
import { readConfig } from '../config';
import { InputError, reasonOf } from '../errors';
import { findInAnyCase, readTextFile, replacementMark } from '../text-file';
import { folderOf, shownPath, slashedRelative, type Folder, type Workspace } from '../workspace';
import { excludeFilesOf, isRepositoryTop } from './git-excludes';

/** The rules keep a file out. It is no fault of the file. */
export class ExcludedError extends InputError {}

export const byConfiguration = 'the configuration excludes it';

interface RuleFile {
  readonly directory: string;
  readonly patterns: Ignore;
  readonly reason: string;
}

/** The rules in force inside one directory. The configuration comes first, then `.gitignore` files, deepest first. */
export interface IgnoreRules {
  readonly configured?: RuleFile;
  readonly git: readonly RuleFile[];
}

/** Why a direct child of the rules' directory is ignored, if it is. */
export function whyIgnored(rules: IgnoreRules, file: string, isDirectory: boolean): string | undefined {
  if (path.basename(file).toLowerCase() === '.git') return 'it is git’s own data';
  const test = ({ directory, patterns }: RuleFile) =>
    patterns.test(comparable(directory, file) + (isDirectory ? '/' : ''));
  if (rules.configured && test(rules.configured).ignored) return rules.configured.reason;
  for (const ruleFile of rules.git) {
    const { ignored, unignored } = test(ruleFile);
    if (ignored) return ruleFile.reason;
    if (unignored) break;
  }
  return undefined;
}

/** Adds a directory's own rules to those of its parent. */
export async function enter(workspace: Workspace, rules: IgnoreRules, directory: string): Promise<IgnoreRules> {
  return { ...rules, git: [...(await ownRules(workspace, directory)), ...rules.git] };
}

/** A directory's `.gitignore`, and at the top of a repository or submodule the exclude files too. */
async function ownRules(workspace: Workspace, directory: string): Promise<RuleFile[]> {
  const gitignore = await findInAnyCase(directory, '.gitignore');
  const excludes = isRepositoryTop(directory) ? await excludeFilesOf(workspace, directory) : [];
  const read = (gitignore ? [gitignore, ...excludes] : excludes).map(async (file) => {
    const shown = shownPath(workspace, file);
    // Git knows nothing of the editor's encoding.
    const { text } = await readTextFile({ ...workspace, decode: undefined }, file).catch((error: unknown) => {
      throw new InputError(`${shown} cannot be read: ${reasonOf(error)}`);
    });
    return { directory, patterns: patternsOf(text.split('\n')), reason: `${shown} ignores it` };
  });
  return Promise.all(read);
}

/** What git applies to a directory from those above it. Nothing if it is in no repository. */
async function rulesAbove(workspace: Workspace, directory: string): Promise<RuleFile[] | undefined> {
  if (isRepositoryTop(directory)) return [];
  const parent = path.dirname(directory);
  const above = parent === directory ? undefined : await rulesAbove(workspace, parent);
  return above && [...(await ownRules(workspace, parent)), ...above];
}

/** The rules for a directory's children. Throws if the directory, or one above it, is itself ignored. */
export async function rulesInside(workspace: Workspace, directory: string): Promise<IgnoreRules> {
  const folder = folderOf(workspace.folders, directory);
  if (folder && path.relative(folder.path, directory) !== '') {
    return enter(workspace, await checkNotIgnored(workspace, directory, true), directory);
  }
  const { exclude = [] } = folder ? await readConfig(workspace, folder) : {};
  const configured = { directory, patterns: patternsOf(exclude), reason: byConfiguration };
  // The user chose this folder, so a rule that ignores it whole does not count.
  const git = ((await rulesAbove(workspace, directory)) ?? []).filter(
    (ruleFile) => !whyIgnored({ git: [ruleFile] }, directory, true),
  );
  return enter(workspace, { configured, git }, directory);
}

/** Throws the reason if a path below a workspace folder is ignored. Returns the rules of its directory. */
export async function checkNotIgnored(workspace: Workspace, file: string, isDirectory: boolean): Promise<IgnoreRules> {
  const rules = await rulesInside(workspace, path.dirname(file));
  const reason = whyIgnored(rules, file, isDirectory);
  if (reason) throw new ExcludedError(reason);
  return rules;
}

/** Those of the files that the configuration of their own folder excludes, whatever git says of them. */
export async function excludedAmong(workspace: Workspace, files: readonly string[]): Promise<string[]> {
  const patterns = new Map<Folder, Ignore>();
  const excluded: string[] = [];
  for (const file of files) {
    const folder = folderOf(workspace.folders, file);
    if (!folder || path.relative(folder.path, file) === '') continue;
    const own = patterns.get(folder) ?? patternsOf((await readConfig(workspace, folder)).exclude ?? []);
    patterns.set(folder, own);
    if (own.ignores(comparable(folder.path, file))) excluded.push(file);
  }
  return excluded;
}

/** An accent may be one character or two, and a name and its pattern need not agree on which. */
const comparable = (directory: string, file: string) => slashedRelative(directory, file).normalize();

/** A byte that could not be decoded stood for some letter, so it matches any. */
const patternsOf = (patterns: readonly string[]) =>
  ignore({ allowRelativePaths: true }).add(patterns.map((each) => each.normalize().replaceAll(replacementMark, '?')));

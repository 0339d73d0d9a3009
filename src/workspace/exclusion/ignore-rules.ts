import ignore, { type Ignore } from 'ignore';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { readConfig, type Config } from '../config';
import { InputError, reasonOf } from '../errors';
import { findInAnyCase, readTextFile } from '../text-file';
import { folderOf, shownPath, slashedRelative, type Workspace } from '../workspace';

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
    patterns.test(slashedRelative(directory, file) + (isDirectory ? '/' : ''));
  if (rules.configured && test(rules.configured).ignored) return rules.configured.reason;
  for (const ruleFile of rules.git) {
    const { ignored, unignored } = test(ruleFile);
    if (ignored) return ruleFile.reason;
    if (unignored) break;
  }
  return undefined;
}

/** Adds a directory's own `.gitignore` to the rules of its parent. */
export async function enter(workspace: Workspace, rules: IgnoreRules, directory: string): Promise<IgnoreRules> {
  return { ...rules, git: [...(await ruleFiles(workspace, directory, '.gitignore')), ...rules.git] };
}

async function ruleFiles(workspace: Workspace, directory: string, name: string): Promise<RuleFile[]> {
  const file = await findInAnyCase(directory, name);
  if (!file) return [];
  const shown = shownPath(workspace, file);
  const { text } = await readTextFile(workspace, file).catch((error: unknown) => {
    throw new InputError(`${shown} cannot be read: ${reasonOf(error)}`);
  });
  return [{ directory, patterns: patternsOf(text), reason: `${shown} ignores it` }];
}

/** What git applies to a directory from the repository around it. Nothing if it is in none. */
async function repositoryRules(workspace: Workspace, directory: string): Promise<RuleFile[] | undefined> {
  if (existsSync(path.join(directory, '.git'))) return ruleFiles(workspace, directory, '.git/info/exclude');
  const parent = path.dirname(directory);
  const above = parent === directory ? undefined : await repositoryRules(workspace, parent);
  return above && [...(await ruleFiles(workspace, parent, '.gitignore')), ...above];
}

/** The rules for a directory's children. Throws if the directory, or one above it, is itself ignored. */
export async function rulesInside(workspace: Workspace, directory: string): Promise<IgnoreRules> {
  const folder = folderOf(workspace.folders, directory);
  if (folder && path.relative(folder.path, directory) !== '') {
    return enter(workspace, await checkNotIgnored(workspace, directory, true), directory);
  }
  const { exclude = [] } = folder ? await readConfig(workspace, folder) : {};
  const configured = { directory, patterns: patternsOf(exclude), reason: 'the configuration excludes it' };
  // The user chose this folder, so a rule that ignores it whole does not count.
  const git = ((await repositoryRules(workspace, directory)) ?? []).filter(
    (ruleFile) => ruleFile.directory === directory || !whyIgnored({ git: [ruleFile] }, directory, true),
  );
  return enter(workspace, { configured, git }, directory);
}

/** Throws the reason if a path below a workspace folder is ignored. Returns the rules of its directory. */
export async function checkNotIgnored(workspace: Workspace, file: string, isDirectory: boolean): Promise<IgnoreRules> {
  const rules = await rulesInside(workspace, path.dirname(file));
  const reason = whyIgnored(rules, file, isDirectory);
  if (reason) throw new InputError(reason);
  return rules;
}

const patternsOf = (patterns: string | string[]) => ignore({ allowRelativePaths: true }).add(patterns);

/** A test of paths, relative to their folder, against the configuration alone. */
export function excludedBy({ exclude = [] }: Config): (relative: string) => boolean {
  const patterns = patternsOf(exclude);
  return (relative) => patterns.ignores(relative);
}

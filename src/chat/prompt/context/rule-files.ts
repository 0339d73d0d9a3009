/** Where each agent keeps its instructions, and when it would apply them. */
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { filesIn } from '../../../workspace/files-in';
import type { FrontMatter } from '../../../workspace/front-matter';
import { findInAnyCase } from '../../../workspace/text-file';
import { folderOf, slashedRelative, type Folder, type User, type Workspace } from '../../../workspace/workspace';

/** It replaces the AGENTS.md beside it, and so is always read before that. */
export const overrideName = 'AGENTS.override.md';

export const instructionPaths = [
  overrideName,
  'AGENTS.md',
  'CLAUDE.md',
  '.claude/CLAUDE.md',
  'CLAUDE.local.md',
  'GEMINI.md',
  '.github/copilot-instructions.md',
  '.cursorrules',
  '.clinerules',
];

/** Always, with the files that some globs match, or only when the user asks, for a reason. */
export type When = 'always' | { readonly globs: string[] } | { readonly onRequest: string };

export interface RuleFile {
  readonly file: string;
  readonly key: string;
  /** The directory that it speaks for. */
  readonly directory: string;
  readonly isNested: boolean;
  /** Absent for a kind of file that has no header. */
  readonly when?: (fields: FrontMatter['fields']) => When;
  /** Set for one of the user's own files, which lies outside the workspace. */
  readonly user?: User;
}

/** A directory of rules. `names` is matched against the path below it. */
export interface RuleKind {
  readonly directory: string;
  readonly names: RegExp;
  readonly when: RuleFile['when'];
}

/** A list, or text with commas between the globs. A comma inside braces belongs to its glob. */
function globsIn(value: unknown): string[] {
  const texts = (Array.isArray(value) ? value : [value]).filter((each) => typeof each === 'string');
  return texts
    .flatMap((text) => text.split(/,(?![^{]*\})/))
    .map((glob) =>
      glob
        .trim()
        .replace(/^["']|["']$/g, '')
        .replace(/^\.?\//, '')
        .replace(/\/$/, '/**'),
    )
    .filter(Boolean);
}

function scoped(globs: string[], atAnyDepth: (glob: string) => boolean, otherwise: When): When {
  const negates = globs.some((glob) => glob.startsWith('!'));
  if (!negates && globs.some((glob) => ['*', '**', '**/*'].includes(glob))) return 'always';
  const placed = (glob: string) => (atAnyDepth(glob) ? glob.replace(/^(!?)(?!!|\*\*)/, '$1**/') : glob);
  return globs.length ? { globs: globs.map(placed) } : otherwise;
}

const isBareName = (glob: string) => !glob.includes('/');

export const claudeRules: RuleKind = {
  directory: '.claude/rules',
  names: /\.md$/i,
  when: ({ paths, globs }) => scoped(globsIn(paths ?? globs), isBareName, 'always'),
};

export const clineRules: RuleKind = {
  directory: '.clinerules',
  // Cline keeps these in the same directory, and they are not rules.
  names: /^(?!(workflows|hooks|skills)\/).*\.(md|txt)$/i,
  when: ({ paths }) => scoped(globsIn(paths), () => false, 'always'),
};

const kinds: readonly RuleKind[] = [
  {
    directory: '.github/instructions',
    names: /\.instructions\.md$/i,
    when: ({ applyto }) => scoped(globsIn(applyto), () => true, { onRequest: 'it has no applyTo' }),
  },
  {
    directory: '.cursor/rules',
    names: /\.mdc?$/i,
    when: ({ globs, alwaysapply }) =>
      /^true$/i.test(String(alwaysapply))
        ? 'always'
        : scoped(globsIn(globs), isBareName, { onRequest: 'it has neither globs nor alwaysApply' }),
  },
  claudeRules,
  clineRules,
  { ...clineRules, directory: '.cline/rules' },
];

/** The files that can shape the context from anywhere in a workspace. */
export const nestedPattern =
  /[\\/]((AGENTS(\.override)?|CLAUDE|GEMINI|SKILL)\.md|\.(cursor|claude)[\\/]rules[\\/].*\.mdc?)$/i;

export const isAgentsFile = (file: string): boolean => /^AGENTS\.md$/i.test(path.basename(file));

const isDirectory = (file: string) =>
  stat(file).then(
    (stats) => stats.isDirectory(),
    () => false,
  );

/** Those at a folder's top are read even if git ignores them, as personal ones often are. `nested` match `nestedPattern`. */
export async function ruleFilesOf(
  workspace: Workspace,
  folder: Folder,
  nested: readonly string[],
): Promise<RuleFile[]> {
  const found = new Map<string, RuleFile>();
  const add = (file: string, directory: string, when?: RuleFile['when'], name = slashedRelative(folder.path, file)) => {
    const key = `instructions/${folder.name}/${name}`;
    if (!found.has(file)) found.set(file, { file, key, directory, isNested: directory !== folder.path, when });
  };
  for (const relative of instructionPaths) {
    const file = await findInAnyCase(folder.path, relative);
    const isRuleDirectory = file && relative === clineRules.directory && (await isDirectory(file));
    if (file && !isRuleDirectory) add(file, folder.path, undefined, relative);
  }
  for (const { directory, names, when } of kinds)
    for (const { file } of await filesIn(folder, directory, names)) add(file, folder.path, when);
  const depthOf = (file: string) => file.split(path.sep).length;
  for (const file of nested.toSorted((a, b) => depthOf(a) - depthOf(b))) {
    if (folderOf(workspace.folders, file) !== folder || /^SKILL\.md$/i.test(path.basename(file))) continue;
    const relative = `/${slashedRelative(folder.path, file)}`;
    const startOf = (directory: string) => relative.toLowerCase().indexOf(`/${directory}/`);
    const kind = kinds.find(({ directory }) => startOf(directory) >= 0);
    // An override is often personal and ignored by git, and then it is not among `nested`.
    const override = !kind && isAgentsFile(file) && (await findInAnyCase(path.dirname(file), overrideName));
    if (override) add(override, path.dirname(file));
    add(
      file,
      kind ? path.join(folder.path, relative.slice(0, startOf(kind.directory))) : path.dirname(file),
      kind?.when,
    );
  }
  return [...found.values()];
}

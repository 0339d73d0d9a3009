import { existsSync } from 'node:fs';
import path from 'node:path';
import { asBroken, asSpare, because, type Snapshot } from '../../../request/part';
import { reasonOf } from '../../../workspace/errors';
import { ExcludedError } from '../../../workspace/exclusion/ignore-rules';
import { checkMayLoad } from '../../../workspace/exclusion/may-load';
import { splitFrontMatter } from '../../../workspace/front-matter';
import { reachable } from '../../../workspace/walk';
import { folderOf, shownPath, type Workspace } from '../../../workspace/workspace';
import { framed, snapshotFile } from '../file-snapshot';
import { isAgentsFile, overrideName, ruleFilesOf, type RuleFile, type When } from './rule-files';
import { shownUserPath, userRuleFiles } from './user-rule-files';

const deepestImport = 5;
const importingNames = /^(CLAUDE(\.local)?|GEMINI)\.md$/i;
const ownFileReason = 'it is your own file for another agent, and is off until you switch it on';

/** Every rule file found is a part, if only one that is left out. */
export async function gatherInstructions(workspace: Workspace, nested: readonly string[]): Promise<Snapshot[]> {
  const parts: Snapshot[] = [];
  const followed = new Set<string>();
  const labelOfText = new Map<string, string>();
  /** The label of the override in each directory that has a usable one. */
  const overrides = new Map<string, string>();

  /** `importers` are the files through which this one was reached. */
  async function add(rule: RuleFile, importers: readonly string[]): Promise<void> {
    const identity = identityOf(workspace, rule);
    const read = await snapshotFile(workspace, { ...identity, file: rule.file, confined: !rule.user });
    const part = { ...read, ...identity };
    if (part.leftOut) {
      const problem: unknown = await checkMayLoad(workspace, rule.file).catch((error: unknown) => error);
      parts.push(rule.user || problem instanceof ExcludedError ? part : asBroken(part));
      return;
    }
    const { fields, body, bodyOffset } = rule.when
      ? splitFrontMatter(part.text)
      : { fields: {}, body: part.text, bodyOffset: 0 };
    const when = rule.when?.(fields) ?? 'always';
    const scope = scopeOf(rule, when);
    const fingerprintOf = (within: typeof scope) => JSON.stringify([within, body.trim()]);
    const twin = labelOfText.get(fingerprintOf(undefined)) ?? labelOfText.get(fingerprintOf(scope));
    if (!body.trim()) {
      parts.push({ ...part, leftOut: because('it is empty') });
      return;
    }
    const files = scope && (scope.globs.join() === '**' ? 'its folder' : scope.globs.join(', '));
    const heading = `Instructions from ${part.label}${files ? `, for ${files}` : ''}:\n\n`;
    const made = { ...framed(part, heading, body.trimEnd(), '', bodyOffset), scope };
    const directory = path.dirname(rule.file);
    const override = !importers.length && isAgentsFile(rule.file) && overrides.get(directory);
    if (path.basename(rule.file).toLowerCase() === overrideName.toLowerCase()) overrides.set(directory, part.label);
    // It keeps its text, which an agent that knows no override still sends.
    if (override) parts.push({ ...made, leftOut: because(`${override} replaces it`) });
    else if (twin) parts.push({ ...part, text: '', leftOut: because(`it has the same text as ${twin}`) });
    else if (typeof when === 'object' && 'onRequest' in when) parts.push(asSpare(made, when.onRequest));
    else {
      labelOfText.set(fingerprintOf(scope), part.label);
      parts.push(rule.user ? asSpare(made, ownFileReason) : made);
    }
    if (!importers.length && !importingNames.test(path.basename(rule.file))) return;
    // Two files that import each other's neighbours would otherwise be followed once for every path to them.
    if (followed.has(rule.file + rule.directory)) return;
    followed.add(rule.file + rule.directory);
    for (const name of importsIn(body)) await addImport(rule, name, [...importers, rule.file]);
  }

  async function addImport(from: RuleFile, name: string, importers: readonly string[]): Promise<void> {
    const { user } = from;
    const file = path.resolve(path.dirname(from.file), user ? name.replace(/^~(?=\/)/, () => user.home) : name);
    // The user's own file may import from anywhere, and each import has a switch of its own.
    const mayRead = user !== undefined || (!name.startsWith('~') && folderOf(workspace.folders, file) !== undefined);
    // A mention such as @types/node or @alice is no import.
    if (!/^[~./]|\.(md|mdc|txt)$/i.test(name) && !(mayRead && existsSync(file))) return;
    const key = `${from.key}@${name}`;
    const refuse = (reason: string) => {
      parts.push(refused(workspace, { ...from, key }, `@${name} in ${identityOf(workspace, from).label}`, reason));
    };
    if (!mayRead) return refuse('it leads outside the workspace');
    if (importers.includes(file)) return refuse('the imports form a loop');
    if (importers.length > deepestImport) return refuse(`imports go at most ${deepestImport} deep`);
    const problem = user ? undefined : await reachable(workspace, file).then(() => undefined, reasonOf);
    return problem ? refuse(problem) : add({ ...from, key, file }, importers);
  }

  const ofFolders = await Promise.all(workspace.folders.map((folder) => ruleFilesOf(workspace, folder, nested)));
  // The user's come last, so that one which is off never stands in for the workspace's copy of its text.
  for (const rule of [...ofFolders.flat(), ...(await userRuleFiles(workspace))]) {
    await add(rule, []).catch((error: unknown) =>
      parts.push(refused(workspace, rule, identityOf(workspace, rule).label, reasonOf(error))),
    );
  }
  return parts;
}

function scopeOf({ directory, isNested }: RuleFile, when: When): Snapshot['scope'] {
  if (when === 'always') return isNested ? { directory, globs: ['**'] } : undefined;
  return 'globs' in when ? { directory, globs: when.globs } : undefined;
}

function identityOf(workspace: Workspace, { key, file, user }: RuleFile) {
  const label = user ? shownUserPath(user, file) : shownPath(workspace, file);
  const author = user ? 'you' : 'your team';
  return { layer: 'instructions', author, key, label, source: { file, path: label } } as const;
}

/** A fault in one of the user's own files is no warning, which would come in every workspace though the file is off. */
function refused(workspace: Workspace, rule: RuleFile, label: string, reason: string): Snapshot {
  const leftOut = because(reason, rule.user ? 'skipped' : 'broken');
  return { ...identityOf(workspace, rule), label, text: '', leftOut };
}

/** `@path` outside code, as Claude Code and Gemini CLI read it. */
function importsIn(text: string): string[] {
  const prose = text.replace(/^[ \t]*(```|~~~)[^]*?^[ \t]*\1|`[^`\n]*`/gm, ' ');
  const names = Array.from(prose.matchAll(/(?<=^|[\s(*])@((?:\\ |\S){1,300})/g), ([, name = '']) =>
    name.replace(/[.,;:!?)*]+$/, '').replaceAll('\\ ', ' '),
  );
  return [...new Set(names.filter(Boolean))];
}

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
import { ruleFilesOf, type RuleFile, type When } from './rule-files';

const identity = { layer: 'instructions', author: 'your team' } as const;
const deepestImport = 5;

/** Every rule file found is a part, if only one that is left out. */
export async function gatherInstructions(workspace: Workspace, nested: readonly string[]): Promise<Snapshot[]> {
  const parts: Snapshot[] = [];
  const followed = new Set<string>();
  const labelOfText = new Map<string, string>();

  /** `importers` are the files through which this one was reached. */
  async function add(rule: RuleFile, importers: readonly string[]): Promise<void> {
    const part = await snapshotFile(workspace, { ...identity, key: rule.key, file: rule.file, confined: true });
    if (part.leftOut) {
      const problem: unknown = await checkMayLoad(workspace, rule.file).catch((error: unknown) => error);
      parts.push(problem instanceof ExcludedError ? part : asBroken(part));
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
    if (twin) parts.push({ ...part, text: '', leftOut: because(`it has the same text as ${twin}`) });
    else if (typeof when === 'object' && 'onRequest' in when) parts.push(asSpare(made, when.onRequest));
    else {
      labelOfText.set(fingerprintOf(scope), part.label);
      parts.push(made);
    }
    if (!importers.length && !/^CLAUDE(\.local)?\.md$/i.test(path.basename(rule.file))) return;
    // Two files that import each other's neighbours would otherwise be followed once for every path to them.
    if (followed.has(rule.file + rule.directory)) return;
    followed.add(rule.file + rule.directory);
    for (const name of importsIn(body)) await addImport(rule, name, [...importers, rule.file]);
  }

  async function addImport(from: RuleFile, name: string, importers: readonly string[]): Promise<void> {
    const file = path.resolve(path.dirname(from.file), name);
    const isInside = !name.startsWith('~') && folderOf(workspace.folders, file) !== undefined;
    // A mention such as @types/node or @alice is no import.
    if (!/^[~./]|\.(md|mdc|txt)$/i.test(name) && !(isInside && existsSync(file))) return;
    const key = `${from.key}@${name}`;
    const refuse = (reason: string) => {
      parts.push(refused(workspace, { ...from, key }, `@${name} in ${shownPath(workspace, from.file)}`, reason));
    };
    if (!isInside) return refuse('it leads outside the workspace');
    if (importers.includes(file)) return refuse('the imports form a loop');
    if (importers.length > deepestImport) return refuse(`imports go at most ${deepestImport} deep`);
    const problem = await reachable(workspace, file).then(() => undefined, reasonOf);
    return problem ? refuse(problem) : add({ ...from, key, file }, importers);
  }

  for (const folder of workspace.folders) {
    for (const rule of await ruleFilesOf(workspace, folder, nested)) {
      await add(rule, []).catch((error: unknown) =>
        parts.push(refused(workspace, rule, shownPath(workspace, rule.file), reasonOf(error))),
      );
    }
  }
  return parts;
}

function scopeOf({ directory, isNested }: RuleFile, when: When): Snapshot['scope'] {
  if (when === 'always') return isNested ? { directory, globs: ['**'] } : undefined;
  return 'globs' in when ? { directory, globs: when.globs } : undefined;
}

function refused(workspace: Workspace, { key, file }: RuleFile, label: string, reason: string): Snapshot {
  return {
    ...identity,
    key,
    label,
    source: { file, path: shownPath(workspace, file) },
    text: '',
    leftOut: because(reason, 'broken'),
  };
}

/** `@path` outside code, as Claude Code reads it. */
function importsIn(text: string): string[] {
  const prose = text.replace(/^[ \t]*(```|~~~)[^]*?^[ \t]*\1|`[^`\n]*`/gm, ' ');
  const names = Array.from(prose.matchAll(/(?<=^|[\s(*])@((?:\\ |\S){1,300})/g), ([, name = '']) =>
    name.replace(/[.,;:!?)*]+$/, '').replaceAll('\\ ', ' '),
  );
  return [...new Set(names.filter(Boolean))];
}

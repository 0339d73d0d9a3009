import fuzzysort from 'fuzzysort';
import path from 'node:path';
import { attachmentLabel } from '../../chat/prompt/question/attachment';
import type { Attachable } from '../../rounds/turns';
import { walk } from '../../workspace/walk';
import { folderOf, type Workspace } from '../../workspace/workspace';
import type { Mention } from '../screens/chat';

const mostIndexed = 200_000;
const mostOffered = 12;

/** All that `@` can attach, by the label that it is offered under. */
export type Mentionable = ReadonlyMap<string, Attachable>;

/** `open` are the files in editors, which come first and may lie outside every folder. */
export async function indexMentionable(workspace: Workspace, open: readonly string[]): Promise<Mentionable> {
  const index = new Map<string, Attachable>();
  const add = (attachment: Attachable) => index.set(attachmentLabel(workspace, attachment), attachment);
  for (const file of open) add({ kind: 'file', file });
  add({ kind: 'diff' });
  add({ kind: 'problems' });
  const directories = new Set<string>();
  for (const folder of workspace.folders) {
    for await (const { file, skipped } of walk(workspace, folder.path)) {
      if (index.size >= mostIndexed) break;
      if (skipped) continue;
      add({ kind: 'file', file });
      let directory = path.dirname(file);
      while (!directories.has(directory) && folderOf([folder], directory)) {
        directories.add(directory);
        add({ kind: 'folder', file: directory });
        directory = path.dirname(directory);
      }
    }
  }
  return index;
}

export function findMentions(index: Mentionable, query: string): Mention[] {
  const labels = [...index.keys()];
  const best = query
    ? fuzzysort.go(query, labels, { limit: mostOffered }).map(({ target }) => target)
    : labels.slice(0, mostOffered);
  return best.map((label) => ({ label, kind: index.get(label)?.kind ?? 'file' }));
}

/** The files that a reply may mean by a path: the one with that very path, or else all whose paths end with it. */
export function filesNamed(index: Mentionable, named: string): Extract<Attachable, { kind: 'file' }>[] {
  const wanted = path.posix.normalize(named.replaceAll('\\', '/'));
  const labels = index.has(wanted) ? [wanted] : [...index.keys()].filter((label) => label.endsWith(`/${wanted}`));
  return labels.map((label) => index.get(label)).filter((attachment) => attachment?.kind === 'file');
}

export function findPrompts(names: readonly string[], query: string): Mention[] {
  const best = query ? fuzzysort.go(query, names).map(({ target }) => target) : names;
  return best.slice(0, mostOffered).map((label) => ({ label, kind: 'prompt' }));
}

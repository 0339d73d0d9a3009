/** Markdown files that `/name` in the chat stands for. */
import { because, excerpt, type Snapshot } from '../../../request/part';
import { InputError, reasonOf } from '../../../workspace/errors';
import { filesIn } from '../../../workspace/files-in';
import { splitFrontMatter } from '../../../workspace/front-matter';
import type { Workspace } from '../../../workspace/workspace';
import { snapshotFile } from '../file-snapshot';

export interface Selection {
  /** As the user and the model see it. */
  readonly path: string;
  readonly text: string;
}

const directories = ['.context-inspector/prompts', '.github/prompts'];

/** By name. Of two with one name, the first is used. */
export async function savedPrompts({ folders }: Workspace): Promise<Map<string, string>> {
  const found = await Promise.all(
    folders.flatMap((folder) => directories.map((each) => filesIn(folder, each, /\.md$/i))),
  );
  const prompts = new Map<string, string>();
  for (const { file, name } of found.flat()) {
    const command = name
      .replace(/(\.prompt)?\.md$/i, '')
      .replace(/\s+/g, '-')
      .normalize()
      .toLowerCase();
    if (!prompts.has(command)) prompts.set(command, file);
  }
  return prompts;
}

const variable =
  /\$\{(selection|selectedText|file|relativeFile|fileBasename|input(?::[^:}]*)?)(?::[^}]*)?\}|\$(ARGUMENTS|[1-9])\b/g;

/** The message that `/name the rest` stands for. One that cannot be made is left out, with the reason. */
export async function expanded(
  workspace: Workspace,
  key: string,
  typed: string,
  selection: Selection | undefined,
): Promise<Snapshot | undefined> {
  const [, name, rest = ''] = /^\s*\/(\S+)\s*([^]*)$/.exec(typed) ?? [];
  if (name === undefined) return undefined;
  const identity = { key, layer: 'message', author: 'you' } as const;
  const prompts = await savedPrompts(workspace);
  const file = prompts.get(name.normalize().toLowerCase());
  if (!file) {
    // A message may also start with a path.
    const reason = `no saved prompt has that name; there are ${[...prompts.keys()]
      .slice(0, 8)
      .map((each) => `/${each}`)
      .join(', ')}. Start with a space to send it as it is`;
    return prompts.size && /^\/[\p{L}\d-]+(\s|$)/u.test(typed)
      ? { ...identity, label: `/${name}`, text: '', leftOut: because(reason, 'broken') }
      : undefined;
  }
  const read = await snapshotFile(workspace, { ...identity, file, confined: true });
  try {
    if (read.leftOut) throw new InputError(read.leftOut.text);
    const text = filled(splitFrontMatter(read.text).body, rest.trim(), selection);
    if (!text) throw new InputError('it is empty');
    return { ...read, label: excerpt(typed), notes: [...(read.notes ?? []), `expanded from ${read.label}`], text };
  } catch (error) {
    return { ...read, text: '', leftOut: because(reasonOf(error), 'broken') };
  }
}

/** Of several inputs, each takes one word, and the last takes what is left. */
function filled(template: string, rest: string, selection: Selection | undefined): string {
  const inputs = [...new Set(Array.from(template.matchAll(variable), ([, name = '']) => name))].filter((name) =>
    name.startsWith('input'),
  );
  const words = rest.split(/\s+/);
  let usesRest = false;
  const text = template.replace(variable, (whole, name: string | undefined, argument: string | undefined) => {
    if (name === undefined || name.startsWith('input')) {
      usesRest = true;
      const place = inputs.indexOf(name ?? '');
      if (argument === 'ARGUMENTS' || (name && inputs.length === 1)) return rest;
      return argument
        ? (words[Number(argument) - 1] ?? '')
        : words.slice(place, place === inputs.length - 1 ? undefined : place + 1).join(' ');
    }
    const isText = name.startsWith('select');
    const value = isText
      ? selection?.text
      : name === 'fileBasename'
        ? selection?.path.split(/[\\/]/).at(-1)
        : selection?.path;
    if (!value)
      throw new InputError(`it uses ${whole}, so ${isText ? 'select some text in an editor' : 'open a file'}`);
    return value;
  });
  return [text.trim(), usesRest ? '' : rest].filter(Boolean).join('\n\n');
}

/** Markdown files that `/name` in the chat stands for. */
import { InputError, reasonOf } from '../workspace/errors';
import { filesIn } from '../workspace/files-in';
import { splitFrontMatter } from '../workspace/front-matter';
import type { Workspace } from '../workspace/workspace';
import { snapshotFile } from './file-snapshot';
import { excerpt, type Snapshot } from './part';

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

const variable = /\$\{(selection|selectedText|file|input)(?::[^}]*)?\}|\$ARGUMENTS\b/g;

/** The message that `/name the rest` stands for, if there is such a prompt. One that is broken is left out, with the reason. */
export async function expanded(
  workspace: Workspace,
  id: string,
  typed: string,
  selection: Selection | undefined,
): Promise<Snapshot | undefined> {
  const [, name, rest = ''] = /^\s*\/(\S+)\s*([^]*)$/.exec(typed) ?? [];
  const file = name && (await savedPrompts(workspace)).get(name.normalize().toLowerCase());
  if (!file) return undefined;
  const read = await snapshotFile(workspace, { id, layer: 'message', author: 'you', file, confined: true });
  if (read.leftOut) return { ...read, broken: true };
  try {
    let usesRest = false;
    const text = splitFrontMatter(read.text).body.replace(variable, (whole, kind: string | undefined) => {
      if (kind === undefined || kind === 'input') {
        usesRest = true;
        return rest.trim();
      }
      const value = kind === 'file' ? selection?.path : selection?.text;
      if (!value)
        throw new InputError(
          `it uses ${whole}, so ${kind === 'file' ? 'open a file' : 'select some text in an editor'}`,
        );
      return value;
    });
    const whole = [text.trim(), usesRest ? '' : rest.trim()].filter(Boolean).join('\n\n');
    if (!whole) throw new InputError('it is empty');
    return { ...read, label: excerpt(typed), notes: [`expanded from ${read.label}`], text: whole };
  } catch (error) {
    return { ...read, text: '', leftOut: reasonOf(error), broken: true };
  }
}

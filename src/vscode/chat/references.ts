import * as vscode from 'vscode';
import { attachmentLabel } from '../../chat/prompt/question/attachment';
import { filesNamed, indexMentionable, type Mentionable } from '../../views/chat/mentions';
import { InputError } from '../../workspace/errors';
import { openFiles, showLine } from '../editors';
import { editorSources } from '../sources';

const freshMilliseconds = 5000;
let last: { at: number; index: Promise<Mentionable> } | undefined;

/** While the ignore rules cannot be read, which the chat says elsewhere, only the open files are offered. */
function freshIndex(): Promise<Mentionable> {
  const sources = editorSources();
  return indexMentionable(sources, openFiles()).catch(() => indexMentionable({ ...sources, folders: [] }, openFiles()));
}

/** The workspace is walked once for a burst of typing, and again after a pause. */
export function mentionable(): Promise<Mentionable> {
  const index = last && Date.now() - last.at < freshMilliseconds ? last.index : freshIndex();
  last = { at: Date.now(), index };
  return index;
}

/** Opens `path`, `path:12`, `path:12-20` or `path#L12` from a reply. Only a workspace file or an open one will do. */
export async function openReference(reference: string): Promise<void> {
  const [, named = '', first] = /^(.*?)(?:(?::|#L)([1-9]\d*)(?:[-–]L?\d+)?(?::\d+)?)?$/s.exec(reference) ?? [];
  const items = filesNamed(await mentionable(), named).map((each) => ({
    label: attachmentLabel(editorSources(), each),
    ...each,
    kind: undefined,
  }));
  if (!items.length) throw new InputError(`The workspace has no file named ${named}.`);
  const picked =
    items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { placeHolder: `Which ${named}?` });
  if (picked) await showLine(picked.file, first ? Number(first) : undefined);
}

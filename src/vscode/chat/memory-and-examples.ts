/** Keeping something of a chat for later ones: notes, and examples. */
import * as vscode from 'vscode';
import { exampleSets } from '../../chat/prompt/context/examples';
import { memoryFiles } from '../../chat/prompt/question/memory';
import { emptyMemory, withNewNote } from '../../chat/prompt/question/memory-file';
import { exchangeOf, saveExample } from '../../chat/save-example';
import type { Session } from '../../chat/session';
import { proposeNotes } from '../../chat/side/remember-chat';
import { readIfAny, rewriteFile } from '../../chat/tools/rewrite-file';
import { visible } from '../../views/outputs';
import { InputError } from '../../workspace/errors';
import { shownPath } from '../../workspace/workspace';
import { showLine } from '../editors';
import { withoutIcons, withoutLinks } from '../report-errors';

async function pickMemory({ environment }: Session, title: string): Promise<string | undefined> {
  const workspace = environment.sources();
  const items = (await memoryFiles(workspace, environment.personalMemory)).map(({ file, personal }) => ({
    label: personal ? 'Personal memory' : 'Project memory',
    description: personal ? 'for you, in every project' : shownPath(workspace, file),
    file,
  }));
  return (items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { title, ignoreFocusOut: true }))
    ?.file;
}

export async function openMemory(session: Session): Promise<void> {
  const { sources, editor } = session.environment;
  const file = await pickMemory(session, 'Open Memory');
  if (!file) return;
  if (!(await readIfAny(sources(), file))) await editor.create(file, emptyMemory);
  await showLine(file, undefined);
}

export async function rememberChat(session: Session): Promise<void> {
  const title = 'Remember This Chat';
  const notes = await proposeNotes(session);
  if (!notes) return;
  if (!notes.length) {
    vscode.window.showInformationMessage('The model found nothing worth remembering.');
    return;
  }
  const items = notes.map((note) => ({ label: withoutIcons(visible(note)), note }));
  const options = { title, canPickMany: true, ignoreFocusOut: true, placeHolder: 'Tick each note to keep' } as const;
  const picked = await vscode.window.showQuickPick(items, options);
  const file = picked?.length && (await pickMemory(session, title));
  if (!picked || !file) return;
  const { sources, editor } = session.environment;
  let hasNews = false;
  await rewriteFile({ workspace: sources(), editor }, file, (text) => {
    const extended = picked.reduce((all, { note }) => withNewNote(all, note), text);
    hasNews = extended !== text;
    return extended;
  });
  if (!hasNews) vscode.window.showInformationMessage('This memory has those notes already.');
  else if (sources().unsavedText(file) !== undefined)
    vscode.window.showWarningMessage(
      'The notes are added to your unsaved changes in this memory. Save it to keep them.',
    );
  await showLine(file, undefined);
}

export async function saveAsExample({ chat, environment }: Session, question: string): Promise<void> {
  const title = 'Save as Example';
  const workspace = environment.sources();
  const pair = exchangeOf(chat.transcript, question);
  if (!pair) return;
  if (!workspace.folders.length) throw new InputError('Examples are kept in a folder. Open one first.');
  const perFolder = workspace.folders.map(async (folder) => [
    ...(await exampleSets(workspace, folder)).sets.map(({ name, file, on }) => ({
      label: withoutIcons(name),
      description: shownPath(workspace, file) + (on ? '' : ' · off'),
      folder,
      name,
    })),
    { label: '$(add) A new set…', description: workspace.folders.length > 1 ? folder.name : '', folder, name: '' },
  ]);
  const items = (await Promise.all(perFolder)).flat();
  const picked = items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { title });
  if (!picked) return;
  const validateInput = (text: string) =>
    /^[\p{L}\p{N}_-][\p{L}\p{N} _-]{0,60}$/u.test(text.trim()) ? undefined : 'Use letters, digits, spaces and dashes.';
  const name =
    picked.name ||
    (
      await vscode.window.showInputBox({ title, prompt: 'The name of the new set', value: 'answers', validateInput })
    )?.trim();
  if (!name) return;
  const file = await saveExample(environment, picked.folder, name, pair);
  const shown = shownPath(workspace, file);
  const isSaved = workspace.unsavedText(file) === undefined;
  const message = withoutLinks(
    isSaved
      ? `The exchange is saved in ${shown}.`
      : `The exchange is added to your unsaved changes in ${shown}. Save it to keep them.`,
  );
  if (await vscode.window.showInformationMessage(message, 'Open')) await showLine(file, undefined);
}

import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import type { FileEditor } from '../../chat/tools/tool';
import { InputError } from '../../workspace/errors';
import { plainLines, wouldDamage } from '../../workspace/text-file';

async function apply(edit: vscode.WorkspaceEdit): Promise<void> {
  if (!(await vscode.workspace.applyEdit(edit))) throw new InputError('the editor refused the change');
}

function positionAt(text: string, offset: number): vscode.Position {
  const lines = text.slice(0, offset).split('\n');
  return new vscode.Position(lines.length - 1, lines.at(-1)?.length ?? 0);
}

/** The editor saves the whole file, so what it read must give the same bytes again. It may add a byte order mark. */
async function checkSurvivesSaving({ uri, encoding }: vscode.TextDocument): Promise<void> {
  const bytes = await readFile(uri.fsPath).catch(() => undefined);
  if (!bytes?.length) return;
  const again = await vscode.workspace.encode(await vscode.workspace.decode(bytes, { encoding }), { encoding });
  if (!bytes.equals(again.subarray(-bytes.length))) throw wouldDamage(uri.fsPath);
}

/** The editor would save a question mark for each character that the encoding lacks. */
function checkKept(text: string, readBack: string): void {
  const kept = new Set(readBack);
  const lost = Array.from(text).find((character) => !kept.has(character) && character !== '\uFEFF');
  if (lost) throw new InputError(`the file’s encoding has no “${lost}”. Leave it out, or write it as an escape`);
}

/** Goes through the editor, so a change joins the file's own undo stack. The user's unsaved work is never saved for them. */
export const fileEditor: FileEditor = {
  async replace(file, text, offset, length, replacement) {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.file(file));
    // The editor learns of a change on the disk a moment after it happens.
    if (plainLines(document.getText()) !== text)
      throw new InputError('the editor’s copy of the file differs from the disk’s');
    const { isDirty, encoding, version } = document;
    await checkSurvivesSaving(document);
    const encoded = await vscode.workspace.encode(replacement, { encoding });
    checkKept(replacement, await vscode.workspace.decode(encoded, { encoding }));
    if (document.version !== version) throw new InputError('the file was changed meanwhile');
    const edit = new vscode.WorkspaceEdit();
    edit.replace(
      document.uri,
      new vscode.Range(positionAt(text, offset), positionAt(text, offset + length)),
      replacement,
    );
    await apply(edit);
    if (!isDirty && !(await document.save()) && document.isDirty)
      throw new InputError('the change is in the editor, but the file could not be saved');
  },

  async create(file, text) {
    const uri = vscode.Uri.file(file);
    // JSON is UTF-8 for every program that reads it. Any other file is written as the editor will read it.
    const isJson = /\.json[cl]?$/i.test(file);
    const contents = isJson ? Buffer.from(text) : await vscode.workspace.encode(text, { uri });
    if (!isJson) checkKept(text, await vscode.workspace.decode(contents, { uri }));
    const edit = new vscode.WorkspaceEdit();
    edit.createFile(uri, { contents });
    await apply(edit);
  },

  remove(file) {
    const edit = new vscode.WorkspaceEdit();
    edit.deleteFile(vscode.Uri.file(file));
    return apply(edit);
  },
};

import * as vscode from 'vscode';
import type { FileEditor } from '../../chat/tools/tool';
import { InputError } from '../../workspace/errors';
import { plainLines } from '../../workspace/text-file';

async function apply(edit: vscode.WorkspaceEdit): Promise<void> {
  if (!(await vscode.workspace.applyEdit(edit))) throw new InputError('the editor refused the change');
}

function positionAt(text: string, offset: number): vscode.Position {
  const lines = text.slice(0, offset).split('\n');
  return new vscode.Position(lines.length - 1, lines.at(-1)?.length ?? 0);
}

/** Goes through the editor, so a change joins the file's own undo stack. The user's unsaved work is never saved for them. */
export const fileEditor: FileEditor = {
  async replace(file, text, offset, length, replacement) {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.file(file));
    // The editor learns of a change on the disk a moment after it happens.
    if (plainLines(document.getText()) !== text)
      throw new InputError('the editor’s copy of the file differs from the disk’s');
    const { isDirty } = document;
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

  create(file, text) {
    const edit = new vscode.WorkspaceEdit();
    edit.createFile(vscode.Uri.file(file), { contents: Buffer.from(text) });
    return apply(edit);
  },

  remove(file) {
    const edit = new vscode.WorkspaceEdit();
    edit.deleteFile(vscode.Uri.file(file));
    return apply(edit);
  },
};

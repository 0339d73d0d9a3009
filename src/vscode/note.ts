import * as vscode from 'vscode';
import { emptyDraft } from '../agent/draft';
import type { Session } from '../agent/session';

export async function addNoteFromPrompt(session: Session): Promise<void> {
  const prompt = 'The note goes at the end of the held request, which stays held.';
  const text = await vscode.window.showInputBox({ title: 'Add a Note', prompt, ignoreFocusOut: true });
  if (text) await session.addNote({ ...emptyDraft(), text });
}

/** What the chat has to ask the user in VS Code's own dialogs. */
import * as vscode from 'vscode';
import { choiceEntry, refreshEntries, thinkingLostBy } from '../agent/choosing';
import { emptyDraft } from '../agent/draft';
import type { Session } from '../agent/session';
import type { Entry } from '../history/entries';
import type { Choice } from '../prompt/choices';
import type { WebviewMessage } from '../protocol';
import { unboundWarning } from '../views/notices';
import { actOnFinding } from './findings';

export async function addNoteFromPrompt(session: Session): Promise<void> {
  const prompt = 'The note goes at the end of the held request, which stays held.';
  const text = await vscode.window.showInputBox({ title: 'Add a Note', prompt, ignoreFocusOut: true });
  if (text) await session.addNote({ ...emptyDraft(), text });
}

async function acceptsLostThinking(session: Session, entries: readonly Entry[]): Promise<boolean> {
  const lost = session.live && thinkingLostBy(entries, session.chat, session.live);
  if (!lost) return true;
  session.confirming = true;
  const options = { modal: true, detail: unboundWarning(lost) };
  const answer = await vscode.window.showWarningMessage(
    'This change invalidates signed thinking.',
    options,
    'Change Anyway',
  );
  session.confirming = false;
  return answer !== undefined;
}

export async function refreshStale(session: Session): Promise<void> {
  if (session.live && (await acceptsLostThinking(session, refreshEntries(session.live.staleness))))
    session.refreshStale();
}

export async function choose(session: Session, choice: Choice): Promise<void> {
  if (!(await acceptsLostThinking(session, [choiceEntry(choice, session.live?.prompt)]))) return;
  await (choice.kind === 'compact' ? session.compactor.accept(choice) : session.choose(choice));
}

export const onFinding = (session: Session, message: Extract<WebviewMessage, { type: 'finding' }>): Promise<unknown> =>
  actOnFinding(session.live?.inspection, message, {
    environment: session.environment,
    choose: (choice) => choose(session, choice),
  });

/** What the chat has to ask the user in VS Code's own dialogs. */
import * as vscode from 'vscode';
import { emptyDraft } from '../../chat/draft';
import { thinkingLostBy } from '../../chat/lost-thinking';
import { refreshEntries } from '../../chat/prompt/staleness';
import type { Session } from '../../chat/session';
import type { Choice } from '../../request/choices';
import type { Entry } from '../../rounds/log/entries';
import { choiceEntry } from '../../rounds/open-chat';
import { unboundWarning } from '../../views/chat/notices';
import type { WebviewMessage } from '../../views/protocol';
import { actOnFinding } from '../inspector/findings';

export async function addNoteFromPrompt(session: Session): Promise<void> {
  const prompt = 'The note goes at the end of the held request, which stays held.';
  const text = await vscode.window.showInputBox({ title: 'Add a Note', prompt, ignoreFocusOut: true });
  if (text) await session.runner.addNote({ ...emptyDraft(), text });
}

async function acceptsLostThinking(session: Session, entries: readonly Entry[]): Promise<boolean> {
  const lost = session.live && thinkingLostBy(entries, session.chat, session.live);
  if (!lost) return true;
  session.runner.confirming = true;
  const options = { modal: true, detail: unboundWarning(lost) };
  const answer = await vscode.window.showWarningMessage(
    'This change invalidates signed thinking.',
    options,
    'Change Anyway',
  );
  session.runner.confirming = false;
  return answer !== undefined;
}

export async function refreshStale(session: Session): Promise<void> {
  if (session.live && (await acceptsLostThinking(session, refreshEntries(session.live.staleness))))
    session.next.refreshStale();
}

export async function choose(session: Session, choice: Choice): Promise<void> {
  if (!(await acceptsLostThinking(session, [choiceEntry(choice, session.live?.prompt)]))) return;
  await (choice.kind === 'compact' ? session.compactor.accept(choice) : session.choose(choice));
}

export async function onFinding(
  session: Session,
  message: Extract<WebviewMessage, { type: 'finding' }>,
): Promise<void> {
  if (!session.live) return;
  await actOnFinding(session.live, 'assembly', message, {
    environment: session.environment,
    open: session,
    choose: (choice) => choose(session, choice),
  });
}

/** What the user can do with a round that was sent: fork, compare and annotate it. */
import * as vscode from 'vscode';
import { listChats } from '../../rounds/log/chat-list';
import { newId } from '../../rounds/log/entries';
import { roundsOf, type Round } from '../../rounds/transcript';
import { compare, type Side } from '../../views/inspector/comparison';
import { cardOf, type History } from '../../views/inspector/sent-rounds';
import { InputError } from '../../workspace/errors';
import type { Chats } from '../chat/chats';
import { withoutIcons } from '../report-errors';
import type { Diffs } from './diffs';
import { createPanel, InspectorPanel } from './inspector-panel';

function roundItems(history: History, except?: Round) {
  return roundsOf(history.chat.transcript)
    .filter((round) => round !== except)
    .reverse()
    .map((round) => {
      const { title, detail, annotation } = cardOf(history, round);
      return {
        label: title,
        description: withoutIcons([round.request.model, detail, annotation].filter(Boolean).join(' · ')),
        round,
      };
    });
}

/** The round with that id, or else one that the user picks. */
async function roundIn(history: History, title: string, id?: string): Promise<Round | undefined> {
  const items = roundItems(history);
  if (!items.length) throw new InputError('This chat has sent no round yet.');
  return (
    items.find(({ round }) => round.id === id) ??
    (await vscode.window.showQuickPick(items, { title, placeHolder: 'Which round?' }))
  )?.round;
}

export async function forkRound(chats: Chats, id?: string): Promise<void> {
  const round = await roundIn(chats.session, 'Fork Chat', id);
  if (round) await chats.fork(round.id);
}

export async function annotateRound({ session }: Chats, id?: string): Promise<void> {
  const round = await roundIn(session, 'Annotate Round', id);
  if (!round) return;
  const prompt = 'A note for you and for exports. The model never reads it.';
  const text = await vscode.window.showInputBox({
    title: `Annotate Round ${round.round}`,
    prompt,
    value: round.annotation,
  });
  if (text === undefined) return;
  await session.chat.record({ type: 'annotation', id: newId(), round: round.id, text: text.trim() });
  session.changed();
}

async function otherSide(chats: Chats, first: Round, title: string): Promise<Side | undefined> {
  const { session } = chats;
  const others = (await listChats(chats.directory)).filter(({ file }) => file !== session.chat.file);
  const items: (vscode.QuickPickItem & { round?: Round; file?: string })[] = [
    ...roundItems(session, first),
    { label: 'Other chats', kind: vscode.QuickPickItemKind.Separator },
    ...others.map(({ file, title, changed }) => ({
      label: `$(comment-discussion) ${withoutIcons(title)}`,
      description: changed.toLocaleString(vscode.env.language),
      file,
    })),
  ];
  const picked = await vscode.window.showQuickPick(items, {
    title,
    placeHolder: `Compare round ${first.round} with what?`,
  });
  const history = picked?.file ? await chats.history(picked.file) : session;
  const round = picked?.file ? await roundIn(history, title) : picked?.round;
  return round && { history, round };
}

export async function compareRounds(chats: Chats, diffs: Diffs, extensionUri: vscode.Uri, id?: string): Promise<void> {
  const title = 'Compare Rounds';
  const { session } = chats;
  const round = await roundIn(session, title, id);
  const other = round && (await otherSide(chats, round, title));
  if (!other) return;
  const own = { history: session, round };
  const { subject, titles, texts } = await (other.round.sentAt <= round.sentAt
    ? compare(other, own)
    : compare(own, other));
  new InspectorPanel(createPanel('contextInspector.comparison', 'Comparison'), subject, {
    extensionUri,
    analyst: session.environment.analyst,
    onMessage: (message) => message.type === 'openDiff' && diffs.show(titles.join(' ↔ '), texts(message.part)),
  });
}

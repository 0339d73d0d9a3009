/** Chats that are made from other chats. Neither kind inherits permission for tools to act. */
import type { Snapshot } from '../request/part';
import { InputError } from '../workspace/errors';
import { folderOf, type Workspace } from '../workspace/workspace';
import { Chat } from './chat';
import { newId, type Entry } from './log/entries';
import { userInstructionsSwitchedBy } from './user-instructions';

/** The chat as it stood when that round was about to be sent, with what the user has decided about it since. */
export function forkAt(chat: Chat, round: string, file: string, written = chat.written): Promise<Chat> {
  const index = written.findIndex(({ id }) => id === round);
  const parent = written[index]?.parent;
  if (!parent) throw new InputError('That round is not in this chat.');
  const before = written.slice(0, index).filter(({ type }) => type !== 'allow');
  const earlier = new Set(before.map(({ id }) => id));
  // A compaction makes room for the rounds that followed it, and a fork from before it has that room.
  const compactions = new Set(
    written.flatMap((each) => (each.type === 'choice' && each.choice.kind === 'compact' ? each.id : [])),
  );
  const stillHolds = (entry: Entry) => {
    if (entry.type === 'reverted' || entry.type === 'annotation') return earlier.has(entry.round);
    if (entry.type === 'undo') return !compactions.has(entry.choice);
    return entry.type === 'choice' && !compactions.has(entry.id);
  };
  return Chat.create(file, [
    ...before,
    ...written.slice(index).filter(stillHolds),
    { type: 'return', id: newId(), to: parent },
    { type: 'title', id: newId(), title: `Fork of ${chat.title}` },
  ]);
}

/**
 * Someone else's chat is only data. It keeps no call that could still run, no write that Undo would make, and no path
 * outside this workspace that Read again or Edit and resend would read. Nor does it switch on the user's own instructions.
 */
export function importedEntries(chat: Chat, workspace: Workspace): Entry[] {
  const isHere = (path: string) => folderOf(workspace.folders, path) !== undefined;
  const local = (part: Snapshot) => (part.source && !isHere(part.source.file) ? { ...part, source: undefined } : part);
  const entries = chat.written.flatMap((entry): Entry[] => {
    switch (entry.type) {
      case 'allow':
        return [];
      case 'choice':
        return userInstructionsSwitchedBy(entry.choice).length ? [] : [entry];
      case 'result':
        return [{ ...entry, change: undefined, saw: undefined, rehearsed: undefined }];
      case 'message': {
        const attachments = entry.attachments.filter((each) => !('file' in each) || isHere(each.file));
        return [{ ...entry, attachments, documents: entry.documents.map(local), found: entry.found?.map(local) }];
      }
      case 'refresh':
        return [{ ...entry, documents: entry.documents.map(local) }];
      default:
        return [entry];
    }
  });
  const text = 'This call was not run: the chat was imported before it had a result.';
  const unanswered = chat.transcript.allRounds.flatMap(({ id: round, outputs, results }) =>
    outputs.flatMap(({ kind }, call): Entry[] =>
      kind === 'call' && !results.has(call)
        ? [{ type: 'result', id: newId(), round, call, text, failed: true, by: 'stop' }]
        : [],
    ),
  );
  return [...entries, ...unanswered];
}

/** Tells a copy from its original, which may be in the same list. */
export const importedTitle = (title: string): Entry => ({
  type: 'title',
  id: newId(),
  title: `Imported: ${title.replace(/^Imported: /, '')}`,
});

export async function importedFrom(chat: Chat, workspace: Workspace, file: string): Promise<Chat> {
  const copy = await Chat.create(file, [...importedEntries(chat, workspace), importedTitle(chat.title)]);
  copy.damagedLines = chat.damagedLines;
  return copy;
}

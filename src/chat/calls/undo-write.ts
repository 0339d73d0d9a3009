import { newId } from '../../rounds/log/entries';
import type { Session } from '../session';
import { undoChange } from '../tools/built-in/write-files';

export async function undoWrite(session: Session, round: string, call: number): Promise<void> {
  const { chat, environment } = session;
  const change = chat.transcript.allRounds.find(({ id }) => id === round)?.results.get(call)?.change;
  if (!change) return;
  await undoChange(change, environment.sources(), environment.editor);
  await chat.record({ type: 'reverted', id: newId(), round, call });
  await session.next.workspaceChanged();
}

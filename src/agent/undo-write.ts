import { newId } from '../history/entries';
import { undoChange } from '../tools/write-files';
import type { Session } from './session';

/** The model is not told. If it edits the file again, it is sent to read it first. */
export async function undoWrite({ chat, environment }: Session, round: string, call: number): Promise<void> {
  const change = chat.transcript.allRounds.find(({ id }) => id === round)?.results.get(call)?.change;
  if (!change) return;
  await undoChange(change, environment.sources(), environment.editor);
  await chat.record({ type: 'reverted', id: newId(), round, call });
}

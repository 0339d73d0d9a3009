import { InputError } from '../../workspace/errors';
import { essence, notesIn, oneLine } from '../prompt/question/memory-file';
import type { Session } from '../session';
import { askModel } from './ask-model';

const instruction = [
  'The text above is a chat. List the facts, decisions and preferences from it that will still matter in later chats.',
  'Write at most 8 notes as a Markdown list. Each is one sentence that makes sense alone. Leave out secrets, and what is marked as remembered.',
  'If nothing is worth keeping, answer "Nothing".',
].join('\n');

/** The notes that the model proposes. Nothing is saved: the user picks from them. */
export async function proposeNotes(session: Session): Promise<string[] | undefined> {
  const asked = new Set(session.chat.transcript.turns.map(({ id }) => id));
  const parts = (session.live?.prompt ?? []).filter(
    ({ from, layer }) => ['memory', 'conversation', 'message'].includes(layer) && asked.has(from?.step ?? ''),
  );
  if (!parts.length) throw new InputError('This chat has nothing to remember yet.');
  const notice = 'This asks the model for notes on the chat. You approve each note before it is saved.';
  const answer = await askModel(session, { purpose: 'notes', notice, instruction, parts });
  if (answer === undefined) return undefined;
  return [...new Map(notesIn(answer).notes.map(({ text }) => [essence(text), oneLine(text)])).values()];
}

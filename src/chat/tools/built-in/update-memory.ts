import * as z from 'zod';
import { InputError } from '../../../workspace/errors';
import { memoryFiles } from '../../prompt/question/memory';
import { notesIn, oneLine, withNewNote, withNoteReplaced } from '../../prompt/question/memory-file';
import { rewriteFile, textIfAny } from '../rewrite-file';
import { defineTool, type ToolContext } from '../tool';

const longestNote = 1000;

const essence = (note: string) =>
  oneLine(note)
    .replace(/^Remembered: |[.!\s]+$/g, '')
    .toLowerCase();
const noteLike = (text: string, note: string) =>
  notesIn(text).notes.find((each) => essence(each.text) === essence(note));

export const updateMemory = defineTool({
  name: 'update_memory',
  description:
    'Propose a lasting fact or preference for later chats, or remove a note that is wrong. The user approves it.',
  acts: true,
  input: z.object({
    add: z.string().optional().describe('One sentence that makes sense alone'),
    remove: z.string().optional().describe('The exact text of a remembered note'),
    personal: z.boolean().optional().describe('The new note is about the user, for all projects'),
  }),
  async run({ add = '', remove = '', personal }, context) {
    const added = oneLine(add);
    const removed = oneLine(remove);
    if (!added && !removed) throw new InputError('it needs a note to add or to remove');
    if (added.length > longestNote) throw new InputError(`a note has at most ${longestNote} characters`);
    const memory = await memoryToChange(context, removed, personal);
    const before = (await textIfAny(context.workspace, memory.file)) ?? '';
    if (!removed && noteLike(before, added)) return 'That is remembered already.';
    const change = (text: string) => {
      const old = removed && noteLike(text, removed);
      if (old) return withNoteReplaced(text, old, added);
      return added ? withNewNote(text, added) : text;
    };
    // With no scope, no standing permission can cover it.
    await context.permit({
      title: `${removed ? (added ? 'Replace this note in' : 'Remove this note from') : 'Add this note to'} ${memory.personal ? 'your personal' : 'the project’s'} memory?`,
      subject: removed && added ? `− ${removed}\n+ ${added}` : removed || added,
    });
    await rewriteFile(context, memory.file, change);
    return added ? 'The note is saved. Later questions get it when it fits them.' : 'The note is removed.';
  },
});

async function memoryToChange({ workspace, personalMemory }: ToolContext, removed: string, personal = false) {
  const files = await memoryFiles(workspace, personalMemory);
  if (!removed) return (personal ? undefined : files[0]) ?? { file: personalMemory, personal: true };
  for (const each of files) if (noteLike((await textIfAny(workspace, each.file)) ?? '', removed)) return each;
  throw new InputError('no remembered note has exactly the text in "remove"');
}

import * as z from 'zod';
import { InputError } from '../../../workspace/errors';
import type { Workspace } from '../../../workspace/workspace';
import { memoryFiles, type MemoryFile } from '../../prompt/question/memory';
import { essence, hasNote, oneLine, withNewNote, withNoteReplaced } from '../../prompt/question/memory-file';
import { readIfAny, rewriteFile } from '../rewrite-file';
import { defineTool, type ToolContext } from '../tool';

const longestNote = 1000;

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
    const memories = await memoriesToChange(context, removed, personal);
    const isDone = (text: string) =>
      (!added || hasNote(text, added)) && (!removed || essence(removed) === essence(added) || !hasNote(text, removed));
    const states = () => Promise.all(memories.map(({ file }) => stateOf(context.workspace, file, isDone)));
    if (!removed) {
      const [state] = await states();
      if (state === 'saved') return 'That is remembered already.';
      if (state === 'unsaved') return `That note is in the editor already. ${notOnDisk}`;
    }
    const whose = new Set(memories.map((memory) => (memory.personal ? 'your personal' : 'the project’s')));
    // With no scope, no standing permission can cover it.
    await context.permit({
      title: `${removed ? (added ? 'Replace this note in' : 'Remove this note from') : 'Add this note to'} ${[...whose].join(' and ')} memory?`,
      subject: removed && added ? `− ${removed}\n+ ${added}` : removed || added,
    });
    const change = (text: string) => {
      const rest = removed ? withNoteReplaced(text, removed, added) : text;
      return added ? withNewNote(rest, added) : rest;
    };
    for (const { file } of memories) await rewriteFile(context, file, change);
    const after = await states();
    if (after.includes('absent')) throw new InputError('the memory file does not show the change');
    if (after.includes('unsaved')) return `The note is ${added ? 'added' : 'removed'} in the editor only. ${notOnDisk}`;
    return added ? 'The note is saved. Later questions get it when it fits them.' : 'The note is removed.';
  },
});

const notOnDisk = 'The memory file has unsaved changes, so this lasts only if the user saves it. Tell the user.';

/** Where a change has arrived, by what the editor and the disk now hold. */
async function stateOf(workspace: Workspace, file: string, isDone: (text: string) => boolean) {
  const isDoneIn = async (view: Workspace) => isDone((await readIfAny(view, file))?.text ?? '');
  if (!(await isDoneIn(workspace))) return 'absent';
  return (await isDoneIn({ ...workspace, unsavedText: () => undefined })) ? 'saved' : 'unsaved';
}

/** A note is removed from every memory that has it, or it would come back from another. */
async function memoriesToChange(
  { workspace, personalMemory }: ToolContext,
  removed: string,
  personal = false,
): Promise<MemoryFile[]> {
  const files = await memoryFiles(workspace, personalMemory);
  if (!removed) return [(personal ? undefined : files[0]) ?? { file: personalMemory, personal: true }];
  // A memory that cannot be read gives no notes.
  const read = await Promise.all(files.map(({ file }) => readIfAny(workspace, file).catch(() => undefined)));
  const holders = files.filter((_, index) => hasNote(read[index]?.text ?? '', removed));
  if (!holders.length) throw new InputError('no remembered note has exactly the text in "remove"');
  return holders;
}

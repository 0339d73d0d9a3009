import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { digestOf } from '../../../request/request';
import type { FileChange } from '../../../rounds/turns';
import { sharedEnd, sharedStart } from '../../../shared/lists';
import { InputError } from '../../../workspace/errors';
import { checkNothingReplaced, plainLines, readTextFile } from '../../../workspace/text-file';
import { shownPath, type Workspace } from '../../../workspace/workspace';
import { newToolPath, withToolPath } from '../paths';
import { defineTool, Refusal, type FileEditor, type Permission, type ToolContext } from '../tool';

const lineAt = (text: string, offset: number) => text.slice(0, offset).split('\n').length;

/** Files that decide what tools may see or what programs run. Leave to write in general does not cover them. */
const guarded =
  /(^|\/)(\.context-inspector|\.vscode|\.cursor|\.husky)\/|(^|\/)(\.gitignore|\.mcp\.json|[^/]*\.code-workspace)$/i;

function writing(verb: string, workspace: Workspace, change: NonNullable<Permission['change']>): Permission {
  const shown = shownPath(workspace, change.file);
  return { title: `${verb} this file?`, subject: shown, scope: guarded.test(shown) ? undefined : 'write', change };
}

/** The editor may format a file as it saves it, so the text is read back. A new file has no `before`. */
async function written(file: string, before: string | undefined, expected: string, { workspace }: ToolContext) {
  const { text, unsaved } = await readTextFile(workspace, file);
  const digest = digestOf(text);
  const change = {
    file,
    digest,
    ...(before === undefined ? { offset: 0, inserted: text.length } : span(before, text)),
  };
  const remark = unsaved ? ' The user has unsaved changes in it, so it is not saved to disk yet.' : '';
  if (text === expected) return { remark, change, saw: { file, digest } };
  return { remark: `${remark} The editor reformatted it on saving: read it again before another edit.`, change };
}

/** The one replacement that turns one text into the other. It starts and ends at whole lines. */
function span(before: string, after: string): Omit<FileChange, 'file' | 'digest'> {
  const old = before.split(/(?<=\n)/);
  const now = after.split(/(?<=\n)/);
  const head = sharedStart(old, now);
  const tail = sharedEnd(old, now, head);
  const middle = (lines: string[]) => lines.slice(head, lines.length - tail).join('');
  return { offset: old.slice(0, head).join('').length, removed: middle(old), inserted: middle(now).length };
}

export const editFile = defineTool({
  name: 'edit_file',
  description: 'Replace one exact piece of text in a file that you have read. The user sees the diff first.',
  acts: true,
  input: z.object({
    path: z.string().describe('Path from the workspace root'),
    old_text: z.string().describe('Text that occurs exactly once, without line numbers'),
    new_text: z.string().describe('What replaces it'),
  }),
  async run({ path: given, old_text, new_text }, context) {
    const { workspace, editor, permit, lastSeen } = context;
    const removed = plainLines(old_text);
    const inserted = plainLines(new_text);
    const file = await withToolPath(workspace, given, (target) => target);
    const current = async () => {
      const read = await withToolPath(workspace, given, () => readTextFile(workspace, file));
      checkNothingReplaced(read, file);
      if (lastSeen(file) === digestOf(read.text)) return read.text;
      const rule = lastSeen(file)
        ? `${given} has changed since you read it`
        : `a file must be read before it is edited, and you have not read ${given}`;
      throw new Refusal(rule, 'Read it, then make the edit again', 'read_file', { path: given });
    };
    const before = await current();
    if (removed === inserted) throw new InputError('old_text and new_text are the same');
    const offset = before.indexOf(removed);
    if (offset < 0) {
      throw new Refusal(
        `old_text must match the file exactly, and it is not in ${given}`,
        'Copy it, with its spaces, from',
        'read_file',
        { path: given },
      );
    }
    const again = before.indexOf(removed, offset + 1);
    if (again > offset) {
      const first = lineAt(before, offset);
      const second = lineAt(before, again);
      const rule = `old_text must occur once, and it is on lines ${first} and ${second} of ${given}`;
      throw new Refusal(rule, 'Add neighbouring lines to it, from', 'read_file', {
        path: given,
        start_line: Math.max(1, first - 3),
        end_line: second + 3,
      });
    }
    const after = before.slice(0, offset) + inserted + before.slice(offset + removed.length);
    await permit(writing('Edit', workspace, { file, before, after }));
    // The user may have typed in it while deciding.
    await current();
    await editor.replace(file, before, offset, removed.length, inserted);
    const { remark, ...facts } = await written(file, before, after, context);
    return { text: `Edited ${given} at line ${lineAt(before, offset)}.${remark}`, ...facts };
  },
});

export const createFile = defineTool({
  name: 'create_file',
  description: 'Create a new text file, with any folders that it needs. To change a file that exists, use edit_file.',
  acts: true,
  input: z.object({
    path: z.string().describe('Path from the workspace root'),
    text: z.string().describe('The whole content'),
  }),
  async run({ path: given, text }, context) {
    const { workspace, editor, permit } = context;
    const file = await newToolPath(workspace, given);
    if (existsSync(file))
      throw new Refusal(
        `${given} exists, and create_file never overwrites`,
        'Read it, then use edit_file',
        'read_file',
        { path: given },
      );
    const after = plainLines(text);
    await permit(writing('Create', workspace, { file, before: '', after }));
    await editor.create(file, after);
    const { remark, ...facts } = await written(file, undefined, after, context);
    return { text: `Created ${given}.${remark}`, ...facts };
  },
});

/** Refuses if the file has changed since, as the later work would be lost. */
export async function undoChange(
  { file, digest, offset, removed, inserted }: FileChange,
  workspace: Workspace,
  editor: FileEditor,
): Promise<void> {
  const text = await readTextFile(workspace, file).then(
    (read) => read.text,
    () => undefined,
  );
  if (text === undefined || digestOf(text) !== digest) {
    throw new InputError(
      `${path.basename(file)} has changed since. Undo the later changes first, or use the editor’s own Undo.`,
    );
  }
  await (removed === undefined ? editor.remove(file) : editor.replace(file, text, offset, inserted, removed));
}

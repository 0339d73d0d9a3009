import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withNewNote } from '../../../src/chat/prompt/question/memory-file';
import { workspaceWith } from '../../support/files';
import { editorOn, runTool } from '../../support/workspace-readers';

const name = '.context-inspector/memory.md';

function memoryWith(project, personal = '') {
  const workspace = workspaceWith({ [name]: project, 'personal.md': personal });
  const [file, personalMemory] = [workspace.at(name), workspace.at('personal.md')];
  const asked = [];
  const context = { personalMemory, editor: editorOn(workspace), permit: async ({ title }) => asked.push(title) };
  return {
    workspace,
    file,
    asked,
    update: (input, more) => runTool(workspace, 'update_memory', input, { ...context, ...more }),
    onDisk: () => [file, personalMemory].map((each) => readFileSync(each, 'utf8')),
  };
}

test('a change that is only in the editor is not called saved', async () => {
  const { workspace, file, update, onDisk } = memoryWith('- Old.\n');
  workspace.unsaved.set(file, '- Old.\n- Typing\n');
  expect(await update({ add: 'New.' })).toMatch(/^The note is added in the editor only.*if the user saves/);
  expect(await update({ add: 'New.' })).toMatch(/^That note is in the editor already.*if the user saves/);
  expect(await update({ remove: 'Old.' })).toMatch(/^The note is removed in the editor only/);
  expect([onDisk()[0], workspace.unsaved.get(file)]).toEqual(['- Old.\n', '- Typing\n- New.\n']);
});

test('a write that did not arrive is an error', async () => {
  const editor = { replace: async () => undefined };
  expect(await memoryWith('- Old.\n').update({ add: 'New.' }, { editor })).toMatch(/^Error.*does not show the change/);
});

test('a note is not written twice, even if it arrives while the user decides', async () => {
  expect(['port is 81', 'Port  is 81!', 'Other.', 'other'].reduce(withNewNote, '- Port is 81.\n')).toBe(
    '- Port is 81.\n- Other.\n',
  );
  const { file, update, onDisk } = memoryWith('');
  await update({ add: 'New.' }, { permit: async () => writeFileSync(file, '- New.\n') });
  expect(onDisk()[0]).toBe('- New.\n');
});

test.each([
  ['', '- Kept.\n', ''],
  ['Port is 82.', '- Port is 82.\n- Kept.\n', '- Port is 82.\n'],
  ['Kept.', '- Kept.\n', '- Kept.\n'],
])('a removal takes every copy from every memory, with the replacement %j', async (add, ...expected) => {
  const { update, onDisk, asked } = memoryWith('- Port is 81.\n- Kept.\n- port is\n  81\n', '- Port is 81.\n');
  expect(await update({ remove: 'Port is 81.', add })).toMatch(/^The note is (saved|removed)\./);
  expect(onDisk()).toEqual(expected);
  expect(asked).toEqual([expect.stringContaining('the project’s and your personal memory?')]);
});

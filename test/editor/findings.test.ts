import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ask, button, openEditor } from '../support/editor';
import { exported } from '../support/exported';
import { token } from '../support/findings';
import { modelServer } from '../support/model-server';

let [editor, server, chat] = [];
const command = 'node print.js';

beforeAll(async () => {
  server = await modelServer(
    { calls: [['list_files', {}]] },
    { calls: [['run_command', { command }]] },
    { text: 'All is well.' },
  );
  editor = await openEditor({
    files: {
      'print.js': `console.log('using ghp' + '${token.slice(3)}')`,
      'AGENTS.md': '# Us\n\nWhen you call edit_file, say why.\n',
    },
    settings: {
      'contextInspector.models': [{ model: 'gpt-4o', baseUrl: server.baseUrl }],
      'contextInspector.hold': 'never',
      'contextInspector.alwaysAllow': [`command:${command}`],
    },
  });
  await editor.command('Context Inspector: Open Chat');
  chat = await editor.chat();
});
afterAll(async () => {
  server.close();
  await editor.close();
});

test('with no holds, a key in a command’s output holds round 3, and after Redact it is nowhere', async () => {
  await ask(chat, 'Hello');
  await chat.getByText('Round 3 is waiting').waitFor();
  await chat.getByText('holds a GitHub token').waitFor();
  expect(server.received).toHaveLength(2);
  await button(chat, 'Redact').click();
  await chat.getByText('holds a GitHub token').waitFor({ state: 'detached' });
  await button(chat, 'Send').click();
  await chat.getByText('All is well.').waitFor();
  const copies = [server.received[2].body, readFileSync(editor.logs()[0], 'utf8')];
  copies.push(readFileSync(await exported(editor, 'Markdown transcript', 'chat.md'), 'utf8'));
  copies.push(readFileSync(await exported(editor, 'Web page', 'chat.html'), 'utf8'));
  expect(copies.map((text) => [text.includes('using [redacted]'), text.includes(token.slice(4))])).toEqual(
    Array(4).fill([true, false]),
  );
});

test('a finding in a file is in the Problems panel, and its fix drafts a rule', async () => {
  await editor.command('Context Inspector: Inspect Prompt');
  const inspector = await editor.inspector();
  await editor.command('View: Focus Problems');
  await editor.page
    .locator('.markers-panel .monaco-list-row', { hasText: /matters only when edit_file.*Ln 3/ })
    .waitFor();
  await button(inspector, 'Draft a tool rule').click();
  await expect
    .poll(() => readFileSync(path.join(editor.project, '.context-inspector/config.json'), 'utf8'))
    .toContain('"tool": "edit_file"');
});

test('a new tool is in the payload at once, with a hint that it needs a description', async () => {
  await editor.command('Context Inspector: New Tool');
  await editor.answer('The name that the model will call', 'lookup');
  await editor.page
    .locator('.markers-panel .monaco-list-row', { hasText: 'The tool lookup has no description' })
    .waitFor();
});

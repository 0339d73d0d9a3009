import { afterAll, beforeAll, expect, test } from 'vitest';
import { ask, button, fromMenu, openEditor, pasteImage, totalOf } from '../support/editor';
import { modelServer } from '../support/model-server';
import { png } from '../support/png';

const tool = { type: 'function', function: { name: 'get_time', description: 'Tells the time.' } };
const saved = (...contents) =>
  JSON.stringify({ model: 'gpt-4o', tools: [tool], messages: contents.map((content) => ({ role: 'user', content })) });

let editor, server, chat, inspector;
beforeAll(async () => {
  server = await modelServer();
  const model = {
    model: 'claude-opus-5-5',
    baseUrl: server.baseUrl,
    format: 'anthropic-messages',
    prices: { input: 0.1, output: 1 },
  };
  const files = {
    'AGENTS.md': 'Write tests first.\n'.repeat(400),
    'saved.jsonl': `${saved('One')}\n${saved('One', 'Two')}\n`,
    'cut.json': '{"messages": [',
  };
  editor = await openEditor({ settings: { 'contextInspector.models': [model] }, files });
  await editor.command('Context Inspector: Inspect Prompt');
  inspector = await editor.inspector();
  await editor.command('Context Inspector: Open Chat');
  chat = await editor.chat();
});
afterAll(async () => {
  server.close();
  await editor.close();
});

test('a pasted image is attached, counted and shown', async () => {
  await pasteImage(chat, png(560, 280));
  await expect.poll(() => chat.getByTitle('Pasted image 1', { exact: true }).textContent()).toContain('203');
  await inspector.getByRole('button', { name: /^Pasted image 1/ }).click();
  await expect
    .poll(() => inspector.getByRole('img', { name: 'The attached image' }).evaluate((image) => image.naturalWidth))
    .toBe(560);
});

test('requests a day turn a part into a daily cost', async () => {
  await inspector.getByRole('textbox', { name: 'Requests a day' }).last().fill('100,000');
  await inspector.getByText('$2.03 a day').waitFor();
});

test('the provider counts only after a second click', async () => {
  server.script.push({ status: 200, body: { input_tokens: 4321 } });
  await ask(chat, 'Add it up');
  await chat.getByText('Round 1 is waiting').waitFor();
  await button(inspector, 'Count with the provider').click();
  await inspector.getByText('Counting uploads the whole prompt').waitFor();
  expect(server.received).toEqual([]);
  await button(inspector, 'Send').click();
  await inspector.getByText('The provider counts 4,321').waitFor();
});

test('the next round has an expected bill and a cache forecast, and an edit that breaks thinking asks first', async () => {
  const billed = (await totalOf(inspector)) + 50;
  server.script.push({ reasoning: 'Add.', calls: [['calculate', { expression: '1+1' }]], billed });
  await fromMenu(inspector, 'Send, and hold the next round');
  await inspector.getByText(`${billed.toLocaleString('en-US')} tokens should come from the cache`).waitFor();
  await inspector.getByText(`expected bill ${((await totalOf(inspector)) + 50).toLocaleString('en-US')}`).waitFor();
  await inspector.getByRole('button', { name: /^AGENTS.md/ }).click();
  await button(inspector, 'Edit').click();
  await inspector.getByLabel('Text of AGENTS.md').fill('Typed, and not applied');
  await button(inspector, 'Send').click();
  await editor.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Change Anyway' }).click();
  await inspector.getByText('The prompt first differs from the last one at AGENTS.md').waitFor();
  expect(server.received).toHaveLength(2);
  await editor.command('View: Close All Editors');
});

test('a file of other software’s requests opens in the inspector, and a cut one says where it ends', async () => {
  await editor.command('View: Show Explorer');
  await editor.page.getByRole('treeitem', { name: 'cut.json' }).click({ button: 'right' });
  await editor.menu('Inspect Request File');
  await editor.page.locator('.notification-list-item', { hasText: 'cut short at line 1' }).waitFor();
  await editor.page.getByRole('treeitem', { name: 'saved.jsonl' }).click({ button: 'right' });
  await editor.menu('Inspect Request File');
  const file = await editor.inspector();
  await file.getByRole('button', { name: /^Request 2/ }).click();
  await file.getByRole('tab', { name: 'Changes since request 1' }).waitFor();
  await file.getByRole('tab', { name: 'Tools 1' }).click();
  await file.getByRole('radio', { name: 'As the model reads it' }).click();
  await file.getByText('type get_time = () => any;').waitFor();
});

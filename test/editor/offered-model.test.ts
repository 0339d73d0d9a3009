import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ask, button, openEditor } from '../support/editor';

let editor, chat, inspector;
beforeAll(async () => {
  editor = await openEditor({
    settings: { 'contextInspector.hold': 'every' },
    extension: path.resolve('test/editor/offered-model'),
  });
});
afterAll(() => editor.close());

const tab = (name) => inspector.getByRole('tab', { name }).click();

test('a model that another extension offers is set up without a key', async () => {
  await editor.command('Context Inspector: Set Up Model');
  await editor.row('Through VS Code').click();
  await editor.row('Offered model').click();
  await editor.command('Context Inspector: Inspect Prompt');
  inspector = await editor.inspector();
  await inspector.getByText('Context window 64,000').waitFor();
  expect(await inspector.getByText('This is what is handed to VS Code').count()).toBe(1);
});

test('over two rounds it is handed what the Request body tab shows', async () => {
  await editor.command('Context Inspector: Open Chat');
  chat = await editor.chat();
  await ask(chat, 'What is six times seven?');
  const shown = [];
  for (const round of [1, 2]) {
    await inspector.getByRole('button', { name: new RegExp(`Round ${round}.*held`) }).waitFor();
    await tab('Layers');
    await tab('Request body');
    const body = inspector.locator('pre.text', { hasText: round === 1 ? 'six times' : 'toolResult' });
    const { model, tools, messages } = JSON.parse(await body.textContent());
    shown.push({ model, tools, messages });
    await button(inspector, 'Send').click();
  }
  await chat.getByText('It is 42.').waitFor();
  const handed = readFileSync(path.join(editor.home, 'handed.jsonl'), 'utf8').trim().split('\n');
  expect(handed.map((line) => JSON.parse(line))).toEqual(shown);
});

test('its error is shown in its own words', async () => {
  await ask(chat, 'Fail');
  await button(chat, 'Send').click();
  await expect.poll(() => chat.getByText('Your monthly allowance is used up.').count()).toBe(1);
});

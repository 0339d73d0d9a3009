import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ask, button, newChat, openEditor } from '../support/editor';
import { modelServer } from '../support/model-server';

let editor, server, chat;
const onDisk = (name) => readFileSync(path.join(editor.project, '.context-inspector', name), 'utf8');

beforeAll(async () => {
  server = await modelServer();
  editor = await openEditor({
    settings: {
      'contextInspector.models': [{ model: 'gpt-4o', baseUrl: server.baseUrl }],
      'contextInspector.hold': 'never',
    },
    files: { 'AGENTS.md': 'Be brief.', '.github/prompts/where.prompt.md': 'Where is this handled: ${input:topic}' },
  });
  await editor.command('Context Inspector: Open Chat');
  chat = await editor.chat();
});
afterAll(async () => {
  server.close();
  await editor.close();
});

test('a note is approved, an exchange is saved as an example, and a citation that was never sent is marked', async () => {
  const note = {
    calls: [['update_memory', { add: 'Suggestions for similar commands are switched off in production.' }]],
  };
  server.script.push(note, { text: 'Noted. See lib/help.js:9000.' });
  await ask(chat, 'Please keep that');
  await button(chat, 'Allow once').click();
  await chat.getByText('never sent').waitFor();
  await chat.getByRole('region', { name: 'Your message' }).hover();
  await button(chat, 'Save as example').click();
  await editor.answer('The name of the new set', 'tone');
  await expect.poll(() => onDisk('config.json')).toContain('"tone"');
  expect(onDisk('examples/tone.yaml')).toContain('user: Please keep that');
});

test('in the next chat the note comes back, and one prompt shows all ten layers, whose shares add up', async () => {
  await newChat(editor);
  server.script.push({ calls: [['calculate', { expression: '6*7' }]] }, { text: 'Forty-two.' });
  await ask(chat, 'Six times seven?');
  await chat.getByText('Forty-two.').waitFor();
  const box = chat.getByLabel('Message', { exact: true });
  await box.pressSequentially('/wh');
  await chat.getByRole('option', { name: 'where' }).click();
  await box.pressSequentially('suggest similar commands');
  await chat
    .locator('.composer')
    .getByRole('button', { name: /passages?, 1 note/ })
    .click();
  const inspector = await editor.inspector();
  await inspector.getByText(/Score .* matched/).waitFor();
  await inspector.getByRole('button', { name: '/where suggest similar commands' }).click();
  await inspector.getByText('Where is this handled: suggest similar commands').waitFor();
  const shares = await inspector.locator('.row.layer .share').allTextContents();
  expect([shares.length, shares.reduce((sum, each) => sum + 10 * (parseFloat(each) || 0), 0)]).toEqual([
    10,
    expect.closeTo(1000),
  ]);

  const missed = inspector.getByRole('region', { name: 'Documents' }).locator('.left-out').last();
  const label = await missed.locator('.name .label').textContent();
  await missed.getByRole('checkbox').click();
  await inspector.getByText('taken in').waitFor();
  server.script.push({ text: 'There.' });
  await button(inspector, 'Send').click();
  await chat.getByText('There.', { exact: true }).waitFor();
  const { content } = server.received.at(-1).json.messages.at(-1);
  expect([content.startsWith('Remembered: Suggestions'), content.includes(`File ${label}:`)]).toEqual([true, true]);
});

test('Remember This Chat is held, and saves only the ticked notes', async () => {
  server.script.push({ text: '- The answer is 42.\n- Sums are dull.' });
  await editor.command('Context Inspector: Remember This Chat');
  await chat.getByText('A request for notes is waiting for you').waitFor();
  await button(chat, 'Send').click();
  await editor.row('The answer is 42.').click();
  await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await editor.row('Project memory').click();
  await expect.poll(() => onDisk('memory.md')).toMatch(/production\.\n- The answer is 42\.\n$/);
});

/** What the user chose, wrote or paid for in our chat is on the screen again after the window has reloaded. */
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ask, button, focusArrived, newChat, fromMenu, openEditor, pasteImage } from '../support/editor';
import { modelServer } from '../support/model-server';
import { png } from '../support/png';

const password = 'Xk29fjq8Lm3zQw7p';
let editor, server, chat, inspector;
const messageBox = () => chat.getByLabel('Message', { exact: true });
const submit = () => messageBox().press('Enter');

async function openBoth() {
  await editor.command('Context Inspector: Inspect Prompt');
  inspector = await editor.inspector();
  await editor.command('Context Inspector: Open Chat');
  chat = await editor.chat();
  await focusArrived(chat);
}

async function reload() {
  // The last change is saved a moment after it is made.
  await editor.page.waitForTimeout(1000);
  await editor.reload();
  await openBoth();
}

async function sendAndRead(text) {
  server.script.push({ text, billed: 0 });
  await button(chat, 'Send').click();
  await chat.getByText(text).waitFor();
  await button(chat, 'Regenerate').waitFor();
  return server.received.at(-1).body;
}

beforeAll(async () => {
  server = await modelServer();
  editor = await openEditor({
    files: { 'guide.md': 'Zebra saddles are kept in the attic.' },
    settings: { 'contextInspector.models': [{ model: 'gpt-4o', baseUrl: server.baseUrl }] },
  });
  await openBoth();
});
afterAll(async () => {
  server.close();
  await editor.close();
});

test('a held question, its pasted image, a note, a reply by hand and a passage’s switch outlast a reload', async () => {
  await pasteImage(chat, png(56, 28));
  await chat.getByTitle('Pasted image 1', { exact: true }).waitFor();
  await ask(chat, 'Zebra saddles?');
  await chat.getByText('Round 1 is waiting').waitFor();
  await inspector.getByRole('checkbox', { name: /^Send guide.md/ }).click();
  await inspector.getByText('left out: switched off').first().waitFor();
  await ask(chat, 'And zebra saddles alone.');
  await expect.poll(() => messageBox().inputValue()).toBe('');
  await fromMenu(inspector, 'Answer it myself');
  await inspector.getByLabel('What the model says').fill('In my own words');
  await reload();

  await expect.poll(() => messageBox().inputValue()).toBe('Zebra saddles?\n\nAnd zebra saddles alone.');
  await chat.getByTitle('Pasted image 1', { exact: true }).waitFor();
  await submit();
  await fromMenu(inspector, 'Go on with your reply');
  expect(await inspector.getByLabel('What the model says').inputValue()).toBe('In my own words');
  await button(inspector, 'Cancel').click();
  expect(server.received).toEqual([]);
  const body = await sendAndRead(`They are gone. ${'Nobody knows where. '.repeat(60)}`.trim());
  expect([body.includes('attic'), body.includes('image_url')]).toEqual([false, true]);
});

test('a reply that is being written by hand outlasts a look at another round', async () => {
  await ask(chat, 'Really?');
  await fromMenu(inspector, 'Go on with your reply');
  await inspector.getByLabel('What the model says').fill('Half of a reply');
  await inspector.getByRole('button', { name: /^Round 1/ }).click();
  await button(inspector, 'Go to round 2').click();
  expect(await inspector.getByLabel('What the model says').inputValue()).toBe('Half of a reply');
  await button(inspector, 'Cancel').click();
});

test('a summary under review outlasts a reload', async () => {
  await editor.command('Context Inspector: Compact Chat');
  await inspector.getByRole('radio', { name: /Summarise/ }).click();
  server.script.push({ text: 'The saddles are lost.' });
  await button(inspector, 'Write the summary…').click();
  await button(inspector, 'Cancel').waitFor();
  await button(inspector, 'Send').click();
  await inspector.getByLabel('Text of the summary').fill('The saddles are gone.');
  await reload();
  await inspector.getByRole('tab', { name: 'Compact' }).click();
  await inspector.getByRole('radio', { name: /Summarise/ }).click();
  expect(await inspector.getByLabel('Text of the summary').inputValue()).toBe('The saddles are gone.');
  await button(inspector, 'Accept').click();
});

test('a message with a held secret is dropped, and the screen says so', async () => {
  await ask(chat, `DB_PASSWORD=${password}`);
  await button(inspector, 'Redact').waitFor();
  await reload();
  await chat.getByText('Your message had a secret that you had not allowed').waitFor();
  expect(await messageBox().inputValue()).toBe('');
});

test('a redacted value stays so after a reload, in a new chat and without its name', async () => {
  await ask(chat, `DB_PASSWORD=${password}`);
  await chat.getByText('is waiting').waitFor();
  await button(inspector, 'Redact').click();
  await button(inspector, 'Redact').waitFor({ state: 'detached' });
  await sendAndRead('Noted.');
  await reload();
  await newChat(editor);
  await ask(chat, `Try ${password}`);
  expect(await sendAndRead('Tried.')).toContain('Try [redacted]');
  expect(
    editor
      .logs()
      .map((log) => readFileSync(log, 'utf8'))
      .join(),
  ).not.toContain(password);
});

test('what is typed at once after Enter is the next message, whole and alone', async () => {
  const next = 'typed without waiting for the box to empty';
  await messageBox().pressSequentially(`First\n${next}`);
  await button(chat, 'Send').waitFor();
  await expect.poll(() => messageBox().inputValue()).toBe(next);
  await messageBox().press('Enter');
  await chat.locator('.transcript').getByText(next).waitFor();
  const { content } = JSON.parse(await sendAndRead('Both came.')).messages.at(-1);
  expect(content.split('\n\n').slice(-2)).toEqual(['First', next]);
});

test('what had arrived of a reply is there after a reload, and the round is not sent again', async () => {
  server.script.push({ text: 'The start of a reply', hang: true });
  await ask(chat, 'Go on');
  await button(chat, 'Send').click();
  await chat.getByText('The start of a reply').waitFor();
  const sent = server.received.length;
  await reload();
  await chat.getByText('The start of a reply').waitFor();
  await chat.getByText('The window closed before this reply ended').waitFor();
  expect(server.received).toHaveLength(sent);
});

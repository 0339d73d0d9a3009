import { afterAll, beforeAll, expect, test } from 'vitest';
import { ask, button, openEditor } from '../support/editor';
import { modelServer } from '../support/model-server';

let editor, server, chat, inspector;
const log = Array.from({ length: 3000 }, (_, index) => `Entry ${index + 1} of the ledger.`).join('\n');
const lastSent = () => JSON.stringify(server.received.at(-1).json.messages.at(-1));

async function open(name) {
  await editor.command('View: Show Explorer');
  await editor.page.getByRole('treeitem', { name }).dblclick();
  await editor.page.getByRole('tab', { name }).waitFor();
}

beforeAll(async () => {
  server = await modelServer({ text: 'The first answer.' }, { text: 'The second answer.' });
  editor = await openEditor({
    files: { 'a-ledger.txt': log, 'a-list.txt': 'apples\npears\nplums\n' },
    settings: {
      'contextInspector.models': [{ model: 'gpt-4o', baseUrl: server.baseUrl, window: 8000, maxOutputTokens: 1000 }],
      'contextInspector.hold': 'never',
    },
  });
  await editor.command('Context Inspector: Open Chat');
  chat = await editor.chat();
});
afterAll(async () => {
  server.close();
  await editor.close();
});

test('a selection keeps its text when lines are typed above it, and its chip names the new lines', async () => {
  const { page } = editor;
  await open('a-list.txt');
  await page.locator('.view-line', { hasText: 'pears' }).dblclick({ position: { x: 10, y: 8 } });
  await editor.command('Attach Selection to Prompt');
  await chat.getByTitle('a-list.txt:2', { exact: true }).waitFor();
  await page.locator('.view-line', { hasText: 'apples' }).click();
  await page.keyboard.type('\nfigs \nlimes ');
  await chat.getByTitle('a-list.txt:4', { exact: true }).waitFor();
  await ask(chat, 'Hello');
  await chat.getByText('The first answer.').waitFor();
  expect(lastSent()).toContain('File a-list.txt:4:\\n```\\npears\\n```');
});

test('passages give way to an attachment that is too large, and its row says what the trim lost', async () => {
  await editor.command('Context Inspector: New Chat');
  await open('a-ledger.txt');
  await editor.command('Context Inspector: Open Chat');
  await chat.getByTitle('Attach a-ledger.txt', { exact: true }).click();
  // The inspector opens on the review by itself. Asking for it while its page is still loading must not undo that.
  const letPageLoad = await editor.holdBackWebviews();
  await ask(chat, 'How is a negative number option parsed?');
  await editor.page.getByRole('tab', { name: 'Prompt Inspector' }).waitFor();
  await editor.command('Context Inspector: Inspect Prompt');
  await letPageLoad();
  inspector = await editor.inspector();
  await inspector.getByText('Fit into').waitFor();
  await inspector.getByRole('button', { name: /^Keep the first \d{3} lines$/ }).click();
  // The tabs move up when the finding goes, and a click at that moment misses them.
  await inspector.getByText(/reserved for the reply · \d+ free/).waitFor();
  await inspector.getByRole('tab', { name: 'Layers' }).click();
  await inspector.getByText('left out: it gave way to fit the window of 8,000').first().waitFor();
  const remark = inspector.getByText(/^kept lines 1–\d+, lost lines \d+–3,000 to the window of 8,000$/);
  const [, kept] = /1–(\d+)/.exec(await remark.textContent());
  expect(await remark.evaluate((each) => each.scrollWidth <= each.clientWidth)).toBe(true);
  await button(chat, 'Send').click();
  await chat.getByText('The second answer.').waitFor();
  expect(lastSent()).toContain(`Entry ${kept} of the ledger.\\n[`);
});

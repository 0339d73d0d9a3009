import { readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../../scripts/code-server.mjs';
import { ask, button, fromMenu, openEditor, totalOf } from '../support/editor';
import { exported } from '../support/exported';
import { modelServer } from '../support/model-server';
import { exchanges, lastQuestion } from '../support/rhymes';

const marker = 'QZXJ';
const files = {
  '.context-inspector/config.json': `{"retrievalTokens": 0, "examples": ["${marker}"]}`,
  '.context-inspector/system.md': `${marker} system`,
  '.context-inspector/memory.md': `# Pinned\n- ${marker} memory`,
  [`.context-inspector/examples/${marker}.yaml`]: `- user: ${marker}\n  assistant: ${marker}`,
  '.context-inspector/tools/a.json': `{"name": "${marker}", "description": "${marker} tool"}`,
  'AGENTS.md': `${marker} instructions`,
  [`${marker}.txt`]: `${marker} </script><img src=x onerror=alert(1)>`,
};
let editor, server, chat, inspector;

beforeAll(async () => {
  server = await modelServer();
  const settings = {
    'contextInspector.models': [{ model: 'gpt-4o', baseUrl: server.baseUrl }],
    'contextInspector.hold': 'never',
  };
  editor = await openEditor({ settings, files });
  await editor.command('Context Inspector: Open Chat');
  chat = await editor.chat();
  for (const [question, text] of exchanges) {
    server.script.push({ text, billed: 0 });
    await ask(chat, question);
    await chat.getByText(text).waitFor();
    await button(chat, 'Regenerate').waitFor();
  }
});
afterAll(async () => {
  server.close();
  await editor.close();
});

test('a summary is reviewed, held, edited, accepted and undone', async () => {
  await chat.getByLabel('Message', { exact: true }).fill(lastQuestion);
  await editor.command('Context Inspector: Compact Chat');
  inspector = await editor.inspector();
  await expect.poll(() => inspector.locator('.own-share b').textContent()).toMatch(/^0\./);
  const before = await totalOf(inspector);
  await inspector.getByRole('slider').fill(String(before - 100));
  await inspector.getByRole('radio', { name: /Drop the oldest/ }).click();
  await button(inspector.getByRole('region', { name: 'What is lost' }), 'Lily').waitFor();
  await editor.shoot('compaction');

  await inspector.getByRole('radio', { name: /Summarise/ }).click();
  server.script.push({ text: 'Rosie loves the cat rhyme.' });
  await button(inspector, 'Write the summary…').click();
  await chat.getByText('A request for a summary is waiting for you').waitFor();
  expect(server.received).toHaveLength(6);
  await button(inspector, 'Send').click();
  await inspector.getByText('Not in the original: Rosie').waitFor();
  await editor.shoot('summary');
  await inspector.getByLabel('Text of the summary').fill('Lily loves the cat rhyme.');
  await inspector.getByText('Not in the original').waitFor({ state: 'detached' });
  await button(inspector, 'Accept').click();
  await chat.getByText(/Oldest turns summarised: /).waitFor();
  await expect.poll(() => totalOf(inspector)).toBeLessThan(before - 100);
  await button(chat, 'Undo').click();
  await expect.poll(() => totalOf(inspector)).toBe(before);
});

test('a round is forked, changed and sent, and compared with the original', async () => {
  await inspector.getByRole('button', { name: /Round 2/ }).click();
  await fromMenu(inspector, 'Fork here');
  await chat.getByText('Round 2 is waiting for you').waitFor();
  await inspector.getByRole('tab', { name: 'Layers' }).click();
  await inspector.getByRole('checkbox', { name: 'Send AGENTS.md' }).click();
  await inspector.getByText('left out: switched off').first().waitFor();
  server.script.push({ text: 'Another egg.' });
  await button(inspector, 'Send').click();
  await chat.getByText('Another egg.').waitFor();
  await inspector.getByRole('button', { name: /Round 2/ }).click();
  await fromMenu(inspector, 'Compare…');
  await editor.page.locator('.quick-input-widget .monaco-list-row', { hasText: /^\s*Lily loves/ }).click();
  await editor.row('Round 2').click();
  const comparison = await editor.webview('.comparison');
  expect(await comparison.locator('main').textContent()).toMatch(
    /\$0\.0.*Humpty.*cost \$0\.0.*Another egg.*removed.*AGENTS\.md/s,
  );
  await editor.shoot('comparison');
  await button(comparison, 'Open the diff').click();
  await editor.page
    .locator('.monaco-diff-editor .view-line', { hasText: /Instructions:\sAGENTS/ })
    .first()
    .waitFor();
});

test('the exported page works with no network, the counts-only one has none of the text, and the chat file imports', async () => {
  server.script.push({ calls: [['read_file', { path: `${marker}.txt` }]] }, { text: `${marker} answer` });
  await chat.getByLabel('Message', { exact: true }).fill(`${marker} message @${marker}.tx`);
  await chat.getByRole('option', { name: `${marker}.txt` }).click();
  await chat.locator('.composer .chip', { hasText: `${marker}.txt` }).waitFor();
  await button(chat, 'Ask').click();
  await chat.getByText(`${marker} answer`).waitFor();
  await editor.command('Context Inspector: Annotate Round');
  await editor.row('Round 4').click();
  await editor.answer('A note for you', `${marker} note`);
  await chat.getByText(`${marker} note`).waitFor();

  const [whole, counts] = [
    await exported(editor, 'Web page', 'chat.html'),
    await exported(editor, 'Counts only', 'counts.html'),
  ];
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await (await browser.newContext({ offline: true })).newPage();
  const troubles = [];
  for (const event of ['pageerror', 'dialog', 'requestfailed']) page.on(event, (trouble) => troubles.push(trouble));
  await page.goto(pathToFileURL(whole).href);
  await page.getByText(`Note: ${marker} note`).waitFor();
  await page.locator('.detail').getByText('</script><img src=x').waitFor();
  const [total, layers] = [await totalOf(page), await page.locator('.row.layer .tokens').allTextContents()];
  await page.getByRole('tab', { name: 'Bill' }).click();
  await page.getByRole('button', { name: /^Round 4: / }).waitFor();

  await page.goto(pathToFileURL(counts).href);
  expect([await totalOf(page), await page.locator('.row.layer .tokens').allTextContents(), layers.length]).toEqual([
    total,
    layers,
    10,
  ]);
  expect([readFileSync(counts, 'utf8').match(/QZXJ|Lily|AGENTS|commander/), troubles]).toEqual([null, []]);

  const file = await exported(editor, 'Chat file', 'chat.jsonl');
  await editor.command('Context Inspector: New Chat');
  await chat.getByText('See the prompt before it is sent').waitFor();
  await editor.command('Context Inspector: Import Chat');
  await editor.row(path.basename(file)).click();
  await chat.getByText(`${marker} note`).waitFor();
});

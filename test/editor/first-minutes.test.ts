/** What a newcomer meets: the palette, the three ways in, the sample, and the list with its filter and search. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ClaudeLog, prose } from '../support/claude-log';
import { button, openEditor } from '../support/editor';
import { seriousIn } from '../support/looks';

let editor, chat;
const chatRow = (name) => editor.page.getByRole('treeitem', { name });
const closeTabs = () => editor.command('View: Close All Editors');
const waysIn = ['See where my agent’s tokens went', 'Inspect this workspace’s prompt', 'Capture or paste a request'];

async function openWalkthrough() {
  await editor.command('Welcome: Open Walkthrough');
  await editor.row('Get Started with Context Inspector').click();
  return editor.page.locator('.getting-started-step');
}

beforeAll(async () => {
  editor = await openEditor({
    files: { 'AGENTS.md': '# Commander\n\nKeep the public API as it is.\n' },
    homeFiles(cwd) {
      const start = new Date(Date.now() - 3_600_000).toISOString();
      const read = ['Read', { file_path: `${cwd}/lib/help.js` }, `${prose('help', 300)}\nThe Zebra crossing is here.`];
      const logOf = (more) => new ClaudeLog({ cwd, start, ...more });
      return {
        '.claude/projects/a/one.jsonl': logOf({ session: 'one' })
          .ask('Wrap the help')
          .reply({ calls: [read] })
          .replies(2).text,
        '.claude/projects/a/one/subagents/agent-a.jsonl': logOf({ session: 'one', agentId: 'a' })
          .ask('Find the width')
          .reply().text,
        '.claude/projects/a/two.jsonl': logOf({ session: 'two' }).ask('Rename the option').replies(2).text,
      };
    },
  });
});
afterAll(() => editor.close());

test('with nothing open, the palette has at most 14 of our commands, with those that the editor adds for us', async () => {
  const { page } = editor;
  await page.getByRole('tab', { name: 'Context Inspector' }).waitFor();
  await page.keyboard.press('F1');
  await page.locator('.quick-input-widget input:focus').waitFor();
  await page.keyboard.type('Context Inspector');
  await editor.row('Context Inspector: Cost Report').waitFor();
  const count = Number(await editor.row('Context Inspector: Cost Report').getAttribute('aria-setsize'));
  await editor.shoot('palette');
  expect(count).toBeGreaterThan(5);
  expect(count).toBeLessThanOrEqual(14);
  await page.keyboard.press('Escape');
});

test('the walkthrough offers three ways in', async () => {
  const steps = await openWalkthrough();
  await expect.poll(() => steps.locator('.step-title').allTextContents()).toEqual(waysIn);
  await editor.shoot('walkthrough');
  await closeTabs();
});

test('the first view offers the same three, and the second click shows this workspace’s prompt', async () => {
  await editor.page.getByRole('tab', { name: 'Context Inspector' }).click();
  chat = await editor.chat();
  await expect.poll(() => chat.locator('.welcome vscode-button').allTextContents()).toEqual(waysIn);
  await editor.shoot('welcome');
  await button(chat, 'Inspect this workspace’s prompt').click();
  await (await editor.inspector()).locator('.row.part', { hasText: 'AGENTS.md' }).waitFor();
  await editor.shoot('door-inspect');
  await closeTabs();
});

test('the third click shows a pasted request', async () => {
  const body = { model: 'gpt-4.1', messages: [{ role: 'user', content: 'A pasted question' }] };
  await editor.page.evaluate((text) => navigator.clipboard.writeText(text), JSON.stringify(body));
  await button(chat, 'Capture or paste a request').click();
  await editor.row('Claude Code').waitFor();
  await editor.shoot('door-paste');
  await editor.row('Paste a request').click();
  await (await editor.inspector()).locator('pre', { hasText: 'A pasted question' }).waitFor();
  await closeTabs();
});

test('the sample says that it is one, and has findings to fix', async () => {
  await button(chat, 'Open a sample chat').click();
  const inspector = await editor.inspector();
  await inspector.getByText('This is a sample').waitFor();
  await inspector.locator('.row.part', { hasText: 'run_tests' }).first().waitFor();
  expect(await inspector.getByText('AGENTS.md is absent').count()).toBe(0);
  await editor.shoot('sample');
  await inspector.getByRole('tab', { name: /^Findings/ }).click();
  await expect
    .poll(async () => (await inspector.locator('.panel .rule').allTextContents()).sort())
    .toEqual(expect.arrayContaining(['cache-break', 'duplicate', 'large-part']));
  await editor.shoot('sample-findings');
  expect(await seriousIn(inspector)).toEqual([]);
  await closeTabs();
});

test('the second click shows where the tokens went, and the list has each chat’s cost, rounds, agent and time', async () => {
  await button(chat, 'See where my agent’s tokens went').click();
  await (await editor.webview('.report header')).getByText('Wrap the help').first().waitFor();
  await chatRow(/^Wrap the help, \$[\d.]+ · 4 rounds · Claude Code · \S/).waitFor();
  await editor.shoot('door-report');
  expect(await chatRow(/^Find the width/).count()).toBe(0);
  await chatRow(/^Wrap the help/)
    .locator('.monaco-tl-twistie')
    .click();
  await chatRow(/^Find the width, \$[\d.]+ · 1 round /).waitFor();
  await closeTabs();
});

test('the walkthrough ticks the ways in that were taken from the sidebar', async () => {
  const steps = await openWalkthrough();
  await expect.poll(() => steps.locator('.codicon.complete').count()).toBe(waysIn.length);
  await closeTabs();
});

test('the filter keeps the chats that match, or whose sub-agents do', async () => {
  await editor.command('Context Inspector: Filter Chats');
  await editor.answer('Words of a title', 'WIDTH claude');
  await chatRow(/^Rename the option/).waitFor({ state: 'detached' });
  await chatRow(/^Find the width/).waitFor();
  await editor.command('Context Inspector: Clear the Filter');
  await chatRow(/^Rename the option/).waitFor();
});

test('a search of the open chat is widened to all, and its result opens on the text', async () => {
  await chatRow(/^Rename the option/).click();
  await editor.inspector();
  await editor.command('Context Inspector: Search Chats');
  await editor.page.getByPlaceholder('Text in any prompt').fill('zebra CROSSING');
  await editor.page.getByText('Search This Chat: 0 results').waitFor();
  await editor.row('Search all chats').click();
  await editor.page.getByText('Search All Chats: 1 result').waitFor();
  await editor.shoot('search');
  await editor.row(/Round 2.*Claude Code: Wrap the help/).click();
  const found = await editor.webview('mark.current');
  expect(await found.locator('mark.current').textContent()).toBe('Zebra crossing');
  await found.locator('.row.selected .name:focus').waitFor();
  await editor.shoot('search-result');
});

/** From a fresh install beside Claude Code's logs. `npm run screenshots` also writes the picture. */
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ClaudeLog, prose, tool, wastefulChats } from '../support/claude-log';
import { button, openEditor } from '../support/editor';
import { seriousIn } from '../support/looks';
import { writeFiles } from '../support/write-files';

let editor, report, inspector, growing;
const day = 86_400_000;
const settings = '{\n  // Ours\n  "model": "opus"\n}\n';
const settingsFile = () => path.join(editor.project, '.claude/settings.json');
const showReport = () => editor.page.getByRole('tab', { name: 'Cost Report' }).click();
const growingFile = '.claude/projects/shop/growing.jsonl';

beforeAll(async () => {
  editor = await openEditor({
    files: { '.claude/settings.json': settings },
    settings: { 'workbench.colorTheme': 'Dark Modern' },
    homeFiles(cwd) {
      const start = Date.now() - 9 * day;
      growing = new ClaudeLog({
        session: 'growing',
        cwd,
        start: new Date(start - 3 * day).toISOString(),
        tools: [tool('Bash', 300), tool('Grep')],
      });
      growing
        .ask('Tidy the <img> tags in the help')
        .replies(2)
        .wait(45)
        .cold()
        .reply({ calls: [['Grep', {}]] });
      const helper = new ClaudeLog({ session: 'chat-0', agentId: 'a', cwd, start: new Date(start).toISOString() }).ask(
        'Find the failing test',
      );
      return {
        ...wastefulChats(cwd, start),
        '.claude/projects/shop/chat-0/subagents/agent-a.jsonl': helper
          .reply({ calls: [['Read', { file_path: `${cwd}/lib/help.js` }, prose('help', 200)]] })
          .replies(4).text,
        [growingFile]: growing.text,
      };
    },
  });
});
afterAll(() => editor.close());

test('two clicks reach the costliest part of the costliest chat', async () => {
  await editor.command('Context Inspector: Open Chat');
  await button(await editor.chat(), 'See where my agent’s tokens went').click();
  report = await editor.webview('.report header');
  expect(await report.locator('header').textContent()).toContain('The costliest chat is “Why do the tests fail?”');
  await report.locator('header').getByRole('button', { name: 'Bash “npm test”' }).click();
  inspector = await editor.inspector();
  await inspector.locator('.row.part.selected', { hasText: 'Bash “npm test”' }).waitFor();
  await inspector.getByText('Line 1 on the test run').first().waitFor();
  await inspector.getByText(/rebuilt, billed/).waitFor();
  await inspector.getByRole('region', { name: 'Unexplained' }).waitFor();
  expect(await inspector.locator('.round[aria-selected=true], .round[aria-current=true]').textContent()).toContain(
    'Round 3',
  );
});

test('the list has the chats with their sub-agents, and an open one follows its log', async () => {
  const { page } = editor;
  await page
    .getByRole('treeitem', { name: /Why do the tests fail/ })
    .locator('.monaco-tl-twistie')
    .click();
  await page.getByRole('treeitem', { name: /Find the failing test/ }).waitFor();
  await page.getByRole('tab', { name: /Why do the tests fail/ }).click({ button: 'middle' });
  await page.getByRole('treeitem', { name: /Tidy the <img> tags in the help/ }).click();
  await page.getByRole('tab', { name: /Tidy the <img>/ }).waitFor();
  inspector = await editor.inspector();
  await inspector.getByText('Round 3').first().waitFor();
  const { length } = growing.text;
  appendFileSync(path.join(editor.home, growingFile), growing.reply().text.slice(length));
  await inspector.getByText('Round 4').first().waitFor();
});

test('a switch in a logged chat offers the edit, and Cancel writes nothing', async () => {
  await inspector.getByRole('tab', { name: /^Tools/ }).click();
  await inspector.getByRole('checkbox', { name: 'Send Grep' }).click();
  await button(inspector, 'Make it last…').click();
  await editor.row('only for me').click();
  await editor.page.locator('.monaco-diff-editor', { hasText: '"Grep"' }).waitFor();
  await editor.row('Cancel').click();
  await editor.page.locator('.monaco-diff-editor').waitFor({ state: 'detached' });
  expect(existsSync(path.join(editor.project, '.claude/settings.local.json'))).toBe(false);
});

test('the report has no serious fault for axe, and no text from a log becomes an element', async () => {
  await showReport();
  await report.getByText(/idle gap of 46 minutes/).waitFor();
  expect([await seriousIn(report), await report.locator('img').count()]).toEqual([[], 0]);
  await editor.picture('media/report.png');
  await editor.shoot('report');
});

test('a fix is shown as a diff, applied, measured by the next chat, and undone after a reload', async () => {
  await report
    .locator('.card', { hasText: '2 tools were never used' })
    .getByRole('button', { name: 'Fix…' })
    .dblclick();
  await editor.row('Tool Workflow').waitFor();
  await editor.page.keyboard.press('Enter');
  await editor.row('for everyone').click();
  await editor.page.locator('.monaco-diff-editor', { hasText: '"NotebookEdit"' }).waitFor();
  expect(readFileSync(settingsFile(), 'utf8')).toBe(settings);
  await editor.row('Apply').waitFor();
  await editor.page.locator('.monaco-diff-editor').click();
  await editor.row('Apply').click();
  await expect.poll(() => readFileSync(settingsFile(), 'utf8')).toMatch(/\/\/ Ours[^]*"Workflow"/);
  await showReport();
  await report.getByText(/nothing is measured yet/).waitFor();

  const next = new ClaudeLog({
    session: 'next',
    cwd: editor.project,
    start: new Date().toISOString(),
    tools: [tool('Bash'), tool('Read')],
  });
  writeFiles(editor.home, { '.claude/projects/shop/next.jsonl': next.ask('What now?').reply().text });
  await editor.reload();
  await editor.command('Context Inspector: Cost Report');
  report = await editor.webview('.report header');
  await report.getByText(/^Measured: the next chat’s first request was [\d,]+ tokens smaller/).waitFor();
  await button(report, 'Undo').click();
  await expect.poll(() => readFileSync(settingsFile(), 'utf8')).toBe(settings);
  await report.getByRole('region', { name: 'Fixes made' }).waitFor({ state: 'detached' });
});

test('a chat has a report of its own, and a long report can be cancelled', async () => {
  await report.getByRole('region', { name: 'Totals' }).getByRole('button', { name: 'Add a coupon field' }).click();
  await report.getByText('4 rounds in 1 chat').waitFor();
  const long = new ClaudeLog({ session: 'SESSION' }).ask('Hi').replies(300).text;
  writeFiles(
    editor.home,
    Object.fromEntries(
      Array.from({ length: 200 }, (_, index) => [
        `.claude/projects/other/${index}.jsonl`,
        long.replaceAll('SESSION', index),
      ]),
    ),
  );
  await report.getByRole('radio', { name: 'All workspaces' }).click();
  await expect.poll(() => report.getByRole('progressbar').evaluate(({ value }) => value)).toBeGreaterThan(0);
  await button(report, 'Cancel').click();
  await report.getByText('The report was cancelled').waitFor();
});

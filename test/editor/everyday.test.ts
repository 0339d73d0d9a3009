import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ask, button, fromMenu, openEditor, totalOf } from '../support/editor';
import { modelServer } from '../support/model-server';

let server;
beforeAll(async () => void (server = await modelServer()));
afterAll(() => server.close());

async function openBoth(options) {
  const settings = { 'contextInspector.models': [{ model: 'gpt-4o', baseUrl: server.baseUrl }] };
  const editor = await openEditor({ settings, ...options });
  await editor.command('Context Inspector: Inspect Prompt');
  const inspector = await editor.inspector();
  await editor.command('Context Inspector: Open Chat');
  return { editor, inspector, chat: await editor.chat() };
}

describe('one window', () => {
  let editor, chat, inspector;
  beforeAll(async () => void ({ editor, chat, inspector } = await openBoth({ files: { 'AGENTS.md': 'Old rule.' } })));
  afterAll(() => editor.close());

  test('a part can be read as tokens, edited for the chat, and the edit undone', async () => {
    await inspector.getByRole('button', { name: /^AGENTS.md/ }).click();
    await button(inspector, 'Show tokens').click();
    await expect.poll(() => inspector.locator('.token').allTextContents()).toContain(' rule');
    const before = await totalOf(inspector);
    await button(inspector, 'Edit').click();
    await inspector.getByLabel('Text of AGENTS.md').fill('word '.repeat(100));
    await button(inspector, 'Apply').click();
    await expect.poll(() => totalOf(inspector)).toBeGreaterThan(before + 80);
    expect(readFileSync(path.join(editor.project, 'AGENTS.md'), 'utf8')).toBe('Old rule.');
    await button(inspector, 'Undo').click();
    await expect.poll(() => totalOf(inspector)).toBe(before);
  });

  test('a file that changes under a hold marks it stale, and closing the inspector approves nothing', async () => {
    await ask(chat, 'First question');
    await chat.getByText('Round 1 is waiting').waitFor();
    await editor.page.locator('.statusbar-item', { hasText: 'Held:' }).waitFor();
    writeFileSync(path.join(editor.project, 'AGENTS.md'), 'New rule.');
    await button(inspector, 'Read again').click();
    await chat.getByText('Stale').waitFor({ state: 'detached' });
    await editor.command('View: Close All Editors');
    expect(server.received).toEqual([]);
  });

  test('a wrong key gives a message and keeps the question', async () => {
    server.script.push(
      { status: 401, body: { error: { message: 'Bad key' } } },
      { text: 'A reply that never ends', hang: true },
    );
    await button(chat, 'Send').click();
    await chat.getByText('refused the key').waitFor();
    expect(server.received[0].body).toContain('New rule.');
    await button(chat, 'Try again').click();
    await button(chat, 'Send').click();
    await chat.getByText('A reply that never ends').waitFor();
  });

  test('after the extension host is killed the chat and draft are back, and the cut round is not resent', async () => {
    await chat.getByLabel('Message', { exact: true }).fill('Half a thought');
    await editor.page.waitForTimeout(1500);
    const host = execFileSync('pgrep', ['-g', String(editor.serverPid), '-f', 'type=extensionHost'], {
      encoding: 'utf8',
    });
    process.kill(Number(host), 'SIGKILL');
    await editor.reload();
    await editor.command('Context Inspector: Open Chat');
    chat = await editor.chat();
    await chat.getByText('The window closed before this reply ended').waitFor();
    await chat.getByText('A reply that never ends').waitFor();
    await chat.getByText('First question').waitFor();
    await expect.poll(() => chat.getByLabel('Message', { exact: true }).inputValue()).toBe('Half a thought');
    expect(server.received).toHaveLength(2);
  });

  test('a past chat can be renamed, reopened and deleted', async () => {
    await editor.command('Context Inspector: New Chat');
    await chat.getByText('See the prompt before it is sent').waitFor();
    await editor.command('Context Inspector: Past Chats');
    await editor.row('First question').hover();
    await editor.row('First question').getByLabel('Rename').click();
    await editor.answer('Rename Chat', 'Renamed');
    await editor.row('Renamed').click();
    await chat.getByText('First question').waitFor();
    await editor.command('Context Inspector: Past Chats');
    await editor.row('Renamed').hover();
    await editor.row('Renamed').getByLabel('Delete').click();
    await editor.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Delete' }).click();
    await expect.poll(editor.logs).toEqual([]);
    await editor.page.keyboard.press('Escape');
  });

  test('the active file is offered, a selection attaches, and the count follows unsaved typing', async () => {
    await editor.command('View: Show Explorer');
    await editor.page.getByRole('treeitem', { name: 'lib', exact: true }).click({ button: 'right' });
    await editor.menu('Attach to Prompt');
    await chat.getByTitle('lib/', { exact: true }).waitFor();
    await editor.command('View: Show Explorer');
    await editor.page.getByRole('treeitem', { name: 'AGENTS.md' }).dblclick();
    await editor.page.locator('.view-line', { hasText: 'New' }).dblclick({ position: { x: 10, y: 8 } });
    await editor.page.locator('.view-line', { hasText: 'New' }).click({ button: 'right', position: { x: 10, y: 8 } });
    await editor.menu('Attach Selection to Prompt');
    const chip = chat.getByTitle('AGENTS.md:1', { exact: true });
    await expect.poll(() => chip.locator('.number').textContent()).toMatch(/\d/);
    const before = Number(await chip.locator('.number').textContent());
    await editor.page.locator('.view-line', { hasText: 'New' }).click();
    await editor.page.keyboard.type(' one two three four');
    await expect.poll(async () => Number(await chip.locator('.number').textContent())).toBeGreaterThan(before + 2);
    await chat.getByTitle('Attach AGENTS.md', { exact: true }).click();
    await chat.getByTitle('AGENTS.md', { exact: true }).waitFor();
  });
});

test('in an untrusted workspace inspecting works and nothing is sent', async () => {
  const { editor, chat, inspector } = await openBoth({ askForTrust: true, files: { 'AGENTS.md': 'A rule.' } });
  onTestFinished(editor.close);
  const sent = server.received.length;
  await inspector.getByRole('button', { name: /^AGENTS.md/ }).waitFor();
  await ask(chat, 'Hello');
  await chat.getByText('Round 1 is waiting').waitFor();
  await chat.getByText('This workspace is not trusted').waitFor();
  await editor.page.keyboard.press('Control+Alt+Enter');
  await button(chat, 'Stop').click();
  await chat.getByText('See the prompt before it is sent').waitFor();
  expect(server.received).toHaveLength(sent);
});

test('with no folder open, a chat works and is saved', async () => {
  const { editor, chat } = await openBoth({ noFolder: true });
  onTestFinished(editor.close);
  server.script.push({ calls: [['list_files', {}]] }, { text: 'There is no project.' });
  await ask(chat, 'What is here?');
  await fromMenu(chat, 'Send, and run to the end');
  await chat.getByText('There is no project.').waitFor();
  expect(server.received.at(-1).body).toContain('no folder is open');
  expect(editor.logs()).toHaveLength(1);
});

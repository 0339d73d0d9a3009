import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ask, button, newChat, fromMenu, openEditor } from '../support/editor';
import { protectedServer } from '../support/protected-server';
import { referenceServers } from '../support/mcp';
import { modelServer } from '../support/model-server';
import { writeFiles } from '../support/write-files';

const call = (name, input) => ({ calls: [[name, input]] });

describe('with a model', () => {
  const saved = (text) => Buffer.from(`\ufeff# Notes\r\n${text} café\r\n`, 'utf16le');
  let editor, server, chat, inspector;
  const open = async () => {
    await editor.command('Context Inspector: Inspect Prompt');
    inspector = await editor.inspector();
    await inspector.getByRole('tab', { name: 'Tools' }).click();
    await editor.command('Context Inspector: Open Chat');
    chat = await editor.chat();
  };
  beforeAll(async () => {
    server = await modelServer();
    const settings = {
      'contextInspector.models': [{ model: 'gpt-4o', baseUrl: server.baseUrl }],
      'contextInspector.hold': 'never',
    };
    editor = await openEditor({
      settings,
      files: { 'notes.md': saved('teh'), '.vscode/mcp.json': JSON.stringify({ servers: referenceServers }) },
    });
    await open();
  });
  afterAll(async () => {
    server.close();
    await editor.close();
  });

  test('a typo is fixed after a read and an approved diff, in the file’s own encoding, and the fix can be undone', async () => {
    const onDisk = () => readFileSync(path.join(editor.project, 'notes.md'));
    const edit = call('edit_file', { path: 'notes.md', old_text: 'teh', new_text: 'the' });
    server.script.push(edit, call('read_file', { path: 'notes.md' }), edit, { text: 'Fixed.' });
    await ask(chat, 'Fix the typo');
    await editor.page.locator('.monaco-diff-editor .view-line', { hasText: 'the café' }).waitFor();
    await editor.shoot('call-question');
    expect([server.received[1].body, onDisk()]).toEqual([expect.stringContaining('must be read before'), saved('teh')]);
    await button(chat, 'Allow once').click();
    await chat.getByText('Fixed.').waitFor();
    await editor.page.locator('.monaco-diff-editor').waitFor({ state: 'detached' });
    expect(onDisk()).toEqual(saved('the'));
    await button(chat, 'Undo').click();
    await chat.getByText('undone').waitFor();
    expect(onDisk()).toEqual(saved('teh'));
  });

  test('the reference servers start after consent, and are listed, counted and called', async () => {
    await open();
    for (const name of ['everything', 'files']) {
      const row = inspector.getByRole('region', { name: `MCP server ${name}` });
      await button(row, 'Start').click();
      const dialog = editor.page.locator('.monaco-dialog-box');
      expect(await dialog.textContent()).toContain(referenceServers[name].args[0]);
      await button(dialog, 'Start').click();
      await row.getByText(/running · \d\d of/).waitFor();
      const [heading, ...tools] = await inspector
        .locator('.server-tools', { has: row })
        .locator('h3')
        .allTextContents();
      expect([heading, new Set(tools.map((tool) => tool.split('__')[0]))]).toEqual([
        `MCP server ${name}`,
        new Set([name]),
      ]);
    }
    server.script.push(
      {
        calls: [
          ['everything__echo', { message: 'hi' }],
          ['files__list_allowed_directories', {}],
        ],
      },
      { text: 'Both work.' },
    );
    await ask(chat, 'Try them');
    for (const name of ['echo', 'list_allowed_directories']) {
      await chat.getByText(`Call ${name} on the MCP server`).waitFor();
      await button(chat, 'Allow once').click();
    }
    await chat.getByText('Both work.').waitFor();
    expect(server.received.at(-1).body).toMatch(/Echo: hi.*commander/);
    await expect
      .poll(() => inspector.getByRole('region', { name: 'everything__echo' }).textContent())
      .toMatch(/1 call\d+/);
    await editor.shoot('servers');
  });

  test('three kept tools are the whole payload, also after a reload and in a new chat', async () => {
    const kept = ['everything__echo', 'files__list_directory', 'files__read_text_file'];
    await inspector.getByRole('tab', { name: 'Layers' }).click();
    await inspector.getByRole('checkbox', { name: 'Send the layer Tools' }).click();
    await inspector.getByRole('tab', { name: 'Tools 0' }).click();
    for (const name of kept) await inspector.getByRole('checkbox', { name: `Send ${name}`, exact: true }).click();
    await inspector.getByRole('tab', { name: 'Tools 3' }).waitFor();
    // The editor writes its state a moment after it changes.
    await editor.page.waitForTimeout(6000);
    await editor.reload();
    chat = await newChat(editor);
    server.script.push({ text: 'Three.' });
    await ask(chat, 'Which tools?');
    await chat.getByText('Three.', { exact: true }).waitFor();
    expect(server.received.at(-1).json.tools.map((tool) => tool.function.name)).toEqual(kept);
  });
});

test('a remote server is signed in to from its row, through the browser, and signed out of', async () => {
  const remote = await protectedServer();
  const editor = await openEditor({
    files: { '.vscode/mcp.json': JSON.stringify({ servers: { web: remote.entry } }) },
  });
  onTestFinished(editor.close);
  await editor.command('Context Inspector: Inspect Prompt');
  const inspector = await editor.inspector();
  await inspector.getByRole('tab', { name: 'Tools' }).click();
  const row = inspector.getByRole('region', { name: 'MCP server web' });
  await button(row, 'Start').click();
  await button(editor.page.locator('.monaco-dialog-box'), 'Start').click();
  await row.getByText('needs sign-in').waitFor();
  expect(remote.asked).toEqual([]);
  const opened = editor.page.context().waitForEvent('page');
  await button(row, 'Sign in').click();
  await (await opened).getByText('go back to the editor').waitFor();
  await row.getByText(/running · \d\d of/).waitFor();
  await button(row, 'Sign out').click();
  await row.getByText('needs sign-in').waitFor();
});

test('an instruction file in the home folder is off until its switch is thrown, and then on in a new chat', async () => {
  const editor = await openEditor();
  onTestFinished(editor.close);
  writeFiles(editor.home, { '.claude/CLAUDE.md': 'Answer in British English.' });
  await editor.command('Context Inspector: Inspect Prompt');
  const inspector = await editor.inspector();
  const box = inspector.getByRole('checkbox', { name: 'Send ~/.claude/CLAUDE.md' });
  expect(await box.isChecked()).toBe(false);
  await box.click();
  await expect.poll(() => box.isChecked()).toBe(true);
  await newChat(editor);
  await expect.poll(() => box.isChecked()).toBe(true);
});

test('with no model, both sides are played from the screen', async () => {
  const editor = await openEditor();
  onTestFinished(editor.close);
  await editor.command('Context Inspector: Open Chat');
  const chat = await editor.chat();
  await ask(chat, 'What is in it?');
  await fromMenu(chat, 'Answer it myself');
  const inspector = await editor.inspector();
  await inspector.getByLabel('Add a tool call').selectOption('read_file');
  await inspector.getByLabel('Arguments of read_file').fill('{"path":"nowhere.txt"}');
  await editor.shoot('reply-by-hand');
  await button(inspector, 'Reply').click();
  await chat.getByRole('region', { name: 'Tool call' }).waitFor();
  await fromMenu(chat, 'Type the result…');
  await chat.getByLabel('The result that the model gets').fill('A cat.');
  await button(chat, 'Return it').click();
  await chat.getByText('typed by you').waitFor();
  await fromMenu(inspector, 'Answer it myself');
  await inspector.getByLabel('What the model says').fill('It holds a cat.');
  await button(inspector, 'Reply').click();
  await chat.getByText('It holds a cat.').waitFor();
});

test('a first rule is added from the Tools tab, and an error in a tool file leads to its line', async () => {
  const editor = await openEditor({
    files: { '.context-inspector/tools/a.json': '{\n"name": "a",\n"comand": "b"\n}' },
  });
  onTestFinished(editor.close);
  await editor.command('Context Inspector: Inspect Prompt');
  const inspector = await editor.inspector();
  await inspector.getByRole('tab', { name: 'Tools' }).click();
  await button(inspector, 'New rule…').click();
  await editor.row('run_command').click();
  await editor.row('Always block it').click();
  await editor.answer('What the model is told', 'A person runs commands.');
  await editor.page.getByRole('tab', { name: /^config\.json/ }).waitFor();
  await editor.command('Context Inspector: Inspect Prompt');
  await inspector.getByRole('tab', { name: 'Rules 1' }).waitFor();
  await editor.shoot('rules');
  await button(inspector, 'Open the line').click();
  await editor.page.getByRole('tab', { name: /^a\.json/ }).waitFor();
  await editor.page.locator('.statusbar-item', { hasText: 'Ln 3,' }).waitFor();
});

import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { OwnChats } from '../../../src/chat/chats/own-chats';
import { instructionFiles } from '../../../src/chat/prompt/context/instruction-files';
import { Chat } from '../../../src/rounds/chat';
import { brokenFileNotices } from '../../../src/views/chat/sources-view';
import { cli } from '../../support/cli';
import { folderWith, workspaceWith } from '../../support/files';
import { chatWith } from '../../support/session';

const rules = ({ prompt }) =>
  Object.fromEntries(
    prompt
      .filter(({ layer }) => layer === 'instructions')
      .map(({ label, leftOut }) => [label, leftOut?.text ?? 'sent']),
  );
const rulesOf = async (files) => rules(await (await chatWith({ files })).settled());
const distinct = (...names) => Object.fromEntries(names.map((name) => [name, `The rule of ${name}.`]));
const all = (names, state) => Object.fromEntries(names.map((name) => [name, state]));

test('an override replaces its neighbour alone, even where git ignores it, but not when it is empty', async () => {
  const files = distinct('AGENTS.md', 'AGENTS.override.md', 'a/AGENTS.md', 'a/AGENTS.override.md', 'b/AGENTS.md');
  const scoped = 'no file of its folder is in the prompt';
  expect(await rulesOf({ ...files, 'b/AGENTS.override.md': '\n', '.gitignore': 'AGENTS.override.md' })).toEqual({
    'AGENTS.override.md': 'sent',
    'AGENTS.md': 'AGENTS.override.md replaces it',
    'a/AGENTS.override.md': scoped,
    'a/AGENTS.md': 'a/AGENTS.override.md replaces it',
    'b/AGENTS.override.md': 'it is empty',
    'b/AGENTS.md': scoped,
  });
});

test('GEMINI.md is read with its imports, and one in a subfolder waits for a file there', async () => {
  expect(await rulesOf({ 'GEMINI.md': 'See @./style.md', ...distinct('style.md', 'src/GEMINI.md') })).toEqual({
    'GEMINI.md': 'sent',
    'style.md': 'sent',
    'src/GEMINI.md': 'no file of its folder is in the prompt',
  });
});

test('.clinerules is a file, or a folder whose workflows are no rules', async () => {
  expect(await rulesOf(distinct('.clinerules'))).toEqual({ '.clinerules': 'sent' });
  const sent = ['.clinerules/01.md', '.clinerules/more/02.txt', '.cline/rules/03.md'];
  const files = {
    ...distinct(...sent, '.clinerules/workflows/release.md'),
    '.clinerules/ui.md': '---\npaths:\n  - "ui/**"\n---\nUse hooks.',
  };
  expect(await rulesOf(files)).toEqual({
    ...all(sent, 'sent'),
    '.clinerules/ui.md': 'no file in the prompt matches ui/**',
  });
});

test('another program is expected to send only the kind of file that it reads', async () => {
  const workspace = workspaceWith(distinct('AGENTS.md', 'AGENTS.override.md', 'GEMINI.md', '.clinerules'));
  workspace.user = { home: folderWith(distinct('.codex/AGENTS.md')), variables: {} };
  const expected = async (...kinds) =>
    (await instructionFiles(workspace, kinds)).flatMap(({ path, optional }) => (optional ? [] : path));
  expect(await expected(/\/AGENTS\.md$/)).toEqual(['AGENTS.md']);
  expect(await expected(/\/AGENTS\.override\.md$/, /\/AGENTS\.md$/)).toEqual(['AGENTS.override.md']);
});

describe('the user’s own files', () => {
  const off = expect.stringContaining('off until you switch it on');
  const switchTo = (on) => ({ kind: 'switch', target: 'user-instructions/~/.claude/CLAUDE.md', on });
  async function chatAtHome(own, { variables = {}, ...more } = {}) {
    const chat = await chatWith({ hold: 'never', script: [{ text: 'Done.' }], ...more });
    chat.workspace.user = { home: folderWith(own), variables };
    return chat;
  }

  test('are listed, and neither their layer’s switch nor the workspace sends them', async () => {
    const names = [
      ...['.agents/AGENTS.md', '.claude/CLAUDE.md', '.claude/rules/a.md', '.codex/AGENTS.md', '.gemini/GEMINI.md'],
      ...['.config/opencode/AGENTS.md', '.pi/agent/AGENTS.md', 'Documents/Cline/Rules/a.md'],
    ];
    const chat = await chatAtHome(distinct(...names), { files: { 'CLAUDE.md': '@~/.claude/CLAUDE.md' } });
    await chat.session.choose({ kind: 'switch', target: 'layer:instructions', on: true });
    await chat.ask('Go');
    expect(rules(await chat.settled())).toEqual({
      'CLAUDE.md': 'sent',
      '@~/.claude/CLAUDE.md in CLAUDE.md': 'it leads outside the workspace',
      ...all(
        names.map((name) => `~/${name}`),
        off,
      ),
    });
    expect(chat.server.received[0].body).not.toContain('The rule of');
  });

  test('follow variables, overrides and imports, and one with a fault is no warning', async () => {
    const moved = folderWith(distinct('AGENTS.md', 'AGENTS.override.md'));
    const own = {
      '.claude/CLAUDE.md': '@~/style.md @gone.md',
      'style.md': 'Be brief.',
      '.gemini/GEMINI.md': 'Use tabs.',
    };
    const variables = { CODEX_HOME: moved, CLAUDE_CONFIG_DIR: '.' };
    const live = await (await chatAtHome(own, { variables, files: { 'AGENTS.md': 'Use tabs.' } })).settled();
    expect(rules(live)).toEqual({
      'AGENTS.md': 'sent',
      '~/.claude/CLAUDE.md': off,
      '~/style.md': off,
      '~/.claude/gone.md': 'it does not exist',
      [path.join(moved, 'AGENTS.override.md')]: off,
      [path.join(moved, 'AGENTS.md')]: `${path.join(moved, 'AGENTS.override.md')} replaces it`,
      '~/.gemini/GEMINI.md': 'it has the same text as AGENTS.md',
    });
    expect(brokenFileNotices(live.prompt)).toEqual([]);
  });

  test('stay as they were switched in new chats and after a reload, and an imported chat switches none on', async () => {
    const chat = await chatAtHome(distinct('.claude/CLAUDE.md'));
    const kept = new Map();
    const options = {
      directory: folderWith(),
      environment: chat.session.environment,
      state: { get: (key) => kept.get(key), update: async (key, value) => void kept.set(key, value) },
      onChange: () => undefined,
      onError: expect.unreachable,
    };
    let chats = await OwnChats.restore(options);
    const state = async () => rules(await chats.session.next.workspaceChanged())['~/.claude/CLAUDE.md'];
    await chats.session.choose(switchTo(true));
    chats.session.composer.setDraft({ ...chats.session.composer.draft, text: 'Go' });
    await chats.session.runner.submit();
    expect(chat.server.received[0].body).toContain('Instructions from ~/.claude/CLAUDE.md:\\n\\nThe rule of');
    const { file } = chats.session.chat;

    await chats.close();
    chats = await OwnChats.restore(options);
    await chats.startNew();
    expect(await state()).toBe('sent');
    await chats.session.choose(switchTo(false));
    await chats.import(await Chat.open(file));
    expect(await state()).toEqual(off);
    await chats.startNew();
    expect(await state()).toEqual(off);
  });

  test('are listed by the command line, and not sent', () => {
    const run = (flag) =>
      cli(folderWith(), ['inspect', 'Hi', flag], '', folderWith(distinct('.codex/AGENTS.md'))).stdout;
    expect(JSON.stringify(JSON.parse(run('--json')).leftOut)).toContain('~/.codex/AGENTS.md');
    expect(run('--body')).toMatch(/^(?![^]*The rule of)[^]*Hi/);
  });
});

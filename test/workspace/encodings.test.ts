import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gatherContext } from '../../src/chat/prompt/context/context';
import { gatherDocuments } from '../../src/chat/prompt/question/documents';
import { resolveLaunch } from '../../src/chat/tools/mcp/config';
import { digestOf } from '../../src/request/request';
import { readConfig } from '../../src/workspace/config';
import { envSecrets } from '../../src/workspace/env-secrets';
import { workspaceWith } from '../support/files';
import { editorOn, retrieverOn, runTool } from '../support/workspace-readers';

const latin = (text) => Buffer.from(text, 'latin1');
const source = latin('// café\nzebra();\n');
const note = 'unreadable bytes replaced';

test('a Windows-1252 file is read every way, and each says that bytes were replaced', async () => {
  const workspace = workspaceWith({ 'a.js': source, 'AGENTS.md': source, 'marked.txt': 'It says \uFFFD itself.' });
  const attached = ['a.js', 'marked.txt'].map((name, id) => ({ id, kind: 'file', file: workspace.at(name) }));
  expect((await gatherDocuments(workspace, attached)).map(({ notes }) => notes)).toEqual([[note], undefined]);
  expect((await gatherContext(workspace)).parts[1]).toMatchObject({ label: 'AGENTS.md', notes: [note] });
  expect(await runTool(workspace, 'read_file', { path: 'a.js' })).toMatch(/2\tzebra.*were replaced/s);
  expect(await runTool(workspace, 'search_text', { query: 'zebra' })).toMatch(/a.js:2: zebra.*bytes replaced/s);
  expect(await retrieverOn(workspace).search('zebra', 5)).toHaveLength(2);
});

test('the editor’s encoding holds for source files, but not for git’s rules or for JSON', async () => {
  const workspace = {
    ...workspaceWith({
      'a.js': source,
      '.gitignore': 'é.js',
      '.context-inspector/config.json': '{"exclude":["ü.js"]}',
      'é.js': 'café',
      'ü.js': 'café',
    }),
    decode: async (bytes) => bytes.toString('latin1'),
  };
  expect(await runTool(workspace, 'search_text', { query: 'caf' })).toBe('a.js:1: // café');
});

test('no write touches a file whose bytes were replaced, and the user is not asked to allow an edit of it', async () => {
  const memory = latin('- Café.\n');
  const workspace = workspaceWith({ 'a.js': source, '.context-inspector/memory.md': memory });
  const context = { editor: editorOn(workspace), lastSeen: () => digestOf(source.toString()) };
  const edit = { path: 'a.js', old_text: 'zebra', new_text: 'okapi' };
  expect(await runTool(workspace, 'edit_file', edit, context)).toMatch(/a write would destroy them/);
  expect(await runTool(workspace, 'update_memory', { add: 'Tea.' }, { ...context, permit: async () => {} })).toMatch(
    /a write would destroy them/,
  );
  expect(['a.js', '.context-inspector/memory.md'].map((name) => readFileSync(workspace.at(name)))).toEqual([
    source,
    memory,
  ]);
});

test('in a settings file, a stray byte is harmless in a comment and is named in a value', async () => {
  const configOf = (text) => {
    const workspace = workspaceWith({ '.context-inspector/config.json': latin(text) });
    return readConfig(workspace, workspace.folders[0]);
  };
  expect(await configOf('// café\n{"exclude":["a"]}')).toEqual({ exclude: ['a'] });
  await expect(configOf('// café\n{\n"exclude":["privé"]}')).rejects.toThrow('line 3 is not valid UTF-8');

  const workspace = workspaceWith({ '.env': latin('# café\nAPI_KEY=Xk29fjq8Lm3z'), bad: latin('NAME=café') });
  const launchWith = (envFile) =>
    resolveLaunch({ launch: { envFile }, folder: workspace.folders[0], folders: workspace.folders }, {}, workspace);
  expect(await envSecrets(workspace)).toEqual(['Xk29fjq8Lm3z']);
  expect((await launchWith('.env')).env.API_KEY).toBe('Xk29fjq8Lm3z');
  await expect(launchWith('bad')).rejects.toThrow('bad: NAME has bytes');
});

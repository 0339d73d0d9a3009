import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gatherContext } from '../../../src/chat/prompt/context/context';
import { gatherDocuments } from '../../../src/chat/prompt/question/documents';
import { folderWith, workspaceWith } from '../../support/files';
import { writeFiles } from '../../support/write-files';

const summary = (parts) => parts.map(({ label, text, leftOut }) => [label, leftOut?.text ?? text]);
const contextOf = async (workspace) => summary((await gatherContext(workspace, [], '2030-01-02')).parts);
const documentsOf = async (workspace, ...attachments) =>
  summary(
    await gatherDocuments(
      workspace,
      attachments.map((each, id) => ({ id, ...each })),
    ),
  );

test('the default system prompt has the date, and system.md replaces it', async () => {
  expect((await contextOf(workspaceWith()))[0][1]).toContain("Today's date is 2030-01-02.");
  expect(await contextOf(workspaceWith({ '.context-inspector/system.md': 'Mine.\n' }))).toEqual([
    ['.context-inspector/system.md', 'Mine.'],
  ]);
});

test('instruction files are found in any letter case, and the same text goes once', async () => {
  const workspace = workspaceWith({
    'agents.md': 'Rule.\n',
    'CLAUDE.md': 'Rule.\r\n\r\n',
    '.github/copilot-instructions.md': ' ',
  });
  expect((await contextOf(workspace)).slice(1)).toEqual([
    ['agents.md', 'Instructions from agents.md:\n\nRule.'],
    ['CLAUDE.md', 'it has the same text as agents.md'],
    ['.github/copilot-instructions.md', 'it is empty'],
  ]);
});

test.skipIf(process.platform === 'win32')(
  'an instruction file cannot pull in text from outside the workspace',
  async () => {
    const workspace = workspaceWith();
    symlinkSync(path.join(folderWith({ id: 'private' }), 'id'), workspace.at('AGENTS.md'));
    expect((await contextOf(workspace))[1]).toEqual(['AGENTS.md', 'it leads outside the workspace']);
  },
);

const text = 'héllo\nwörld\n';
test.each([
  ['a BOM', `\ufeff${text}`],
  ['CRLF', text.replaceAll('\n', '\r\n')],
  ['UTF-16LE', Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('a file with %s reads as a clean one', async (_, bytes) => {
  const workspace = workspaceWith({ 'a.txt': bytes });
  expect(await documentsOf(workspace, { kind: 'file', file: workspace.at('a.txt') })).toEqual([
    ['a.txt', 'File a.txt:\n```\nhéllo\nwörld\n```'],
  ]);
});

test('nothing in a folder is dropped in silence', async () => {
  const files = {
    '.gitignore': 'dist',
    'd/dist/x': 'x',
    'd/big': '',
    'd/bin': Buffer.from([1, 0]),
    'd/latin': Buffer.from([0xe9]),
    'd/ok.md': '```',
  };
  const workspace = workspaceWith(files);
  truncateSync(workspace.at('d/big'), 16 * 1024 * 1024 + 1);
  const attachments = [
    { kind: 'folder', file: workspace.at('d') },
    ...['d/ok.md', 'gone'].map((name) => ({ kind: 'file', file: workspace.at(name) })),
  ];
  expect(await documentsOf(workspace, ...attachments)).toEqual([
    ['d/big', 'it is over the limit of 16 MB'],
    ['d/bin', 'it is binary, or UTF-16 without a byte order mark'],
    ['d/dist', '.gitignore ignores it'],
    ['d/latin', 'File d/latin:\n```\n\uFFFD\n```'],
    ['d/ok.md', 'File d/ok.md:\n````\n```\n````'],
    ['d/ok.md', 'it is attached twice'],
    ['gone', 'it does not exist'],
  ]);
});

test('a selection takes its lines from the unsaved text, and is marked', async () => {
  const workspace = workspaceWith({ 'a.txt': 'saved' });
  workspace.unsaved.set(workspace.at('a.txt'), 'one\ntwo\nthree');
  const [part] = await gatherDocuments(workspace, [{ kind: 'file', file: workspace.at('a.txt'), lines: [2, 2] }]);
  expect(part).toMatchObject({ text: 'File a.txt:2:\n```\ntwo\n```', notes: ['unsaved'] });
});

test('the git diff leaves out excluded files, and git does not run in an untrusted workspace', async () => {
  const workspace = workspaceWith({
    'a.txt': 'old\n',
    'plan.md': 'old\n',
    '.context-inspector/config.json': '{"exclude":["plan.md"]}',
  });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: workspace.root });
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'first', '--no-gpg-sign');
  writeFiles(workspace.root, { 'a.txt': 'new\n', 'plan.md': 'hidden\n' });
  const documents = await documentsOf(workspace, { kind: 'diff' });
  expect(documents).toEqual([
    ['Git diff', expect.stringMatching(/-old\n\+new\n```$/)],
    ['Git diff: plan.md', 'the configuration excludes it'],
  ]);
  expect(await documentsOf({ ...workspace, trusted: false }, { kind: 'diff' })).toEqual([
    ['Git diff', 'git does not run in an untrusted workspace'],
  ]);
});

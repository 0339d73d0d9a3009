import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith, workspaceWith } from '../../support/files';
import { runTool as run } from '../../support/workspace-readers';

test.each([
  ['4837 × 9216', '44577792'],
  ['2^53 + 1', '9007199254740993'],
  ['9007199254740993 * 10', '90071992547409930'],
  ['0.1 + 0.2', '0.3'],
  ['1 / 3', '1/3 = 0.33333333333333333333…'],
  ['-2^2', '-4'],
  ['(-2)^2', '4'],
  ['2^3^2', '512'],
  ['2 ** -2', '0.25'],
  ['1e3 % 7', '6'],
  ['100 - 100', '0'],
  ['1 / 0', 'Error: Division by Zero.'],
  ['9^9^9', 'Error: the result would have over 5000 digits.'],
  ['2^0.5', 'Error: an exponent must be a whole number, for the result to be exact.'],
  ['1,000 + 1', 'Error: only numbers without separators, parentheses and + - * / % ^ are allowed.'],
  ['process.exit()', expect.stringMatching(/^Error/)],
])('calculate %s', async (expression, result) => {
  expect(await run(undefined, 'calculate', { expression })).toEqual(result);
});

const numbered = (count, line = (index) => `line ${index + 1}`) =>
  Array.from({ length: count }, (_, index) => line(index));

test('a file is read by line range, with unsaved text first', async () => {
  const workspace = workspaceWith({ 'a.txt': 'one\r\ntwo\r\nthree\r\n' });
  expect(await run(workspace, 'read_file', { path: 'a.txt', start_line: 2, end_line: null })).toBe('2\ttwo\n3\tthree');
  expect(await run(workspace, 'read_file', { path: 'a.txt', start_line: 4 })).toMatch(
    /a.txt has 3 lines\. Read it from the start: read_file\({"path":"a.txt"}\)$/,
  );
  expect(await run(workspace, 'read_file', { path: 7 })).toMatch(/do not fit the schema \(path:/);
  workspace.unsaved.set(workspace.at('a.txt'), 'typed');
  expect(await run(workspace, 'read_file', { path: 'a.txt' })).toMatch(/^1\ttyped\n.*not saved/);
});

test('a cut result says how to get the rest, and that gives the rest', async () => {
  const many = Object.fromEntries(numbered(301, (index) => [`many/${1000 + index}`, '']));
  const workspace = workspaceWith({
    ...many,
    'long.txt': numbered(501).join('\n'),
    'wide.txt': `${'x'.repeat(8000)}END`,
  });
  expect(await run(workspace, 'read_file', { path: 'long.txt' })).toMatch(/500\tline 500\n\[Cut.*start_line 501/);
  expect(await run(workspace, 'read_file', { path: 'wide.txt' })).toMatch(/x \[Line cut.*start_column 8001/);
  expect(await run(workspace, 'read_file', { path: 'wide.txt', start_column: 8001 })).toBe('1\tEND');
  expect(await run(workspace, 'list_files', { path: 'many' })).toMatch(/many\/1299\n\[Cut.*offset 300/);
  expect(await run(workspace, 'list_files', { path: 'many', offset: 300 })).toBe('many/1300');
  expect(await run(workspace, 'search_text', { query: 'LINE' })).toMatch(/long.txt:100: line 100\n\[Cut.*offset 100/);
  expect(await run(workspace, 'search_text', { query: 'LINE', offset: 500 })).toBe('long.txt:501: line 501');
});

test('a search is literal unless asked, and a runaway pattern is stopped', async () => {
  const workspace = workspaceWith({ 'a.txt': `f(x)\n${'a'.repeat(60)}!`, 'b.bin': Buffer.from([0]) });
  expect(await run(workspace, 'search_text', { query: 'f(x' })).toMatch(/^a.txt:1: f\(x\)\n\[Not searched.*: 1 of/);
  expect(await run(workspace, 'search_text', { query: '^(a+)+$', regex: true })).toMatch(/too slow/);
});

describe('confinement', () => {
  const files = {
    '.gitignore': '*.log\nbuild/\n',
    '.git/config': 'hidden',
    '.context-inspector/config.json': '{ "exclude": ["private/"], } // a comment',
    'a.log': 'hidden',
    'build/out.js': 'hidden',
    'private/plan.md': 'hidden',
    'src/.gitignore': '!kept.log\n',
    'src/kept.log': 'shown',
  };

  test('ignored files are not listed, searched or read', async () => {
    const workspace = workspaceWith(files);
    expect(await run(workspace, 'list_files', {})).toBe(
      '.context-inspector/config.json\n.gitignore\nsrc/.gitignore\nsrc/kept.log',
    );
    expect(await run(workspace, 'search_text', { query: 'hidden' })).toBe('No match in 4 files.');
    for (const file of ['a.log', 'build/out.js', 'src/../private/plan.md', '.git/config']) {
      expect(await run(workspace, 'read_file', { path: file })).toMatch(/^Error.*(ignores it|excludes it|own data)/);
    }
  });

  test.skipIf(process.platform === 'win32')('no path or link leads outside, or to an ignored file', async () => {
    const outside = folderWith({ 'x.txt': 'hidden' });
    const workspace = workspaceWith(files);
    symlinkSync(outside, workspace.at('out'));
    symlinkSync(path.join(outside, 'x.txt'), workspace.at('x.txt'));
    symlinkSync(workspace.at('private/plan.md'), workspace.at('plan.md'));
    for (const file of [
      path.join(outside, 'x.txt'),
      `../${path.basename(outside)}/x.txt`,
      'out/x.txt',
      'x.txt',
      'plan.md',
    ]) {
      expect(await run(workspace, 'read_file', { path: file })).toMatch(/^Error.*(outside the workspace|excludes it)/);
    }
    expect(await run(workspace, 'list_files', { path: 'out' })).toMatch(/outside the workspace/);
    expect(await run(workspace, 'search_text', { query: 'hidden' })).toMatch(/^No match/);
  });

  test('a broken configuration stops the tools, since its exclusions are unknown', async () => {
    const workspace = workspaceWith({ ...files, '.context-inspector/config.json': '{ "excludes": ["private/"] }' });
    expect(await run(workspace, 'read_file', { path: 'private/plan.md' })).toMatch(
      /config.json cannot be used.*"excludes"/,
    );
  });
});

test('with several folders a path starts with the folder’s name, and with none tools say so', async () => {
  const folders = ['api', 'web'].map((name) => ({ name, path: folderWith({ 'a.txt': name }) }));
  const workspace = { ...workspaceWith(), folders };
  expect(await run(workspace, 'list_files', {})).toBe('api/a.txt\nweb/a.txt');
  expect(await run(workspace, 'read_file', { path: 'web/a.txt' })).toBe('1\tweb');
  expect(await run(workspace, 'read_file', { path: 'a.txt' })).toMatch(/must start with one of: api, web/);
  expect(await run({ ...workspace, folders: [] }, 'list_files', {})).toBe('Error: no folder is open.');
});

test('a folder inside a repository obeys the rules above it, and one inside another folder obeys its own', async () => {
  const root = folderWith({
    '.git/info/exclude': 'mine.txt',
    '.gitignore': '.env',
    'app/.env': 'hidden',
    'app/mine.txt': 'hidden',
    'app/key.pem': 'hidden',
    'app/ok.txt': 'shown',
    'app/.context-inspector/config.json': '{"exclude":["*.pem"]}',
  });
  const [outer, inner] = [
    { name: 'all', path: root },
    { name: 'app', path: path.join(root, 'app') },
  ];
  for (const folders of [[inner], [outer, inner]]) {
    expect(await run({ ...workspaceWith(), folders }, 'search_text', { query: 'hidden|shown', regex: true })).toMatch(
      /^(app\/)?ok.txt:1: shown$/,
    );
  }
});

import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { strFromU8, unzipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { variablesForHome } from '../../scripts/programs.mjs';
import { folderWith } from '../support/files';

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

function packed() {
  const folder = folderWith();
  run('.', 'npm', 'pack', '--pack-destination', folder);
  return path.join(folder, readdirSync(folder)[0]);
}

function repository() {
  const folder = mkdtempSync(path.join(tmpdir(), 'repository-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const files = run('.', 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter(existsSync)) cpSync(file, path.join(folder, file));
  run(folder, 'git', 'init');
  run(folder, 'git', 'add', '.');
  run(folder, 'git', '-c', 'user.name=t', '-c', 'user.email=t@example.com', 'commit', '-m', 'all', '--no-gpg-sign');
  return `git+${pathToFileURL(folder).href}`;
}

test('for a store, the README’s links and pictures get the base URLs that are given', () => {
  const vsix = path.join(folderWith(), 'store.vsix');
  const bases = ['--links', 'https://example.invalid/pages', '--pictures', 'https://example.invalid/raw'];
  run('.', process.execPath, 'scripts/package.mjs', ...bases, '--out', vsix);
  const files = unzipSync(readFileSync(vsix), { filter: ({ name }) => /^extension\/readme\.md$/i.test(name) });
  const targets = Array.from(strFromU8(Object.values(files)[0]).matchAll(/\]\(([^)]*)\)/g), ([, target]) => target);
  expect(targets).toEqual(
    expect.arrayContaining([
      'https://example.invalid/pages/docs/tutorial.md',
      'https://example.invalid/raw/media/inspector.png',
    ]),
  );
  expect(targets.filter((target) => !/^(https:|#)/.test(target))).toEqual([]);
});

test.each([
  ['npm pack', packed],
  ['a git URL', repository],
])('the command line runs when installed from %s', (_, source) => {
  const project = folderWith({ 'package.json': '{}' });
  run(project, 'npm', 'install', '--no-audit', source());
  const env = { ...process.env, ...variablesForHome(folderWith()) };
  const args = ['inspect', 'Hello there', '--json'];
  const report = JSON.parse(
    execFileSync(path.join(project, 'node_modules/.bin/context-inspector'), args, { cwd: project, env }),
  );
  expect(report.layers).toContainEqual(expect.objectContaining({ layer: 'message', tokens: 2 }));
});

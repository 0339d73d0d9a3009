import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { gatherContext } from '../../src/chat/prompt/context/context';
import { nestedPattern } from '../../src/chat/prompt/context/rule-files';
import { gatherDocuments } from '../../src/chat/prompt/question/documents';
import { readSkill } from '../../src/chat/tools/built-in/read-skill';
import { folderWith, workspaceWith } from '../support/files';
import { retrieverOn, runTool } from '../support/workspace-readers';
import { writeFiles } from '../support/write-files';

const config = (...exclude) => ({ '.context-inspector/config.json': JSON.stringify({ exclude }) });
const at = (root) => ({ ...workspaceWith(), folders: [{ name: 'project', path: root }] });
const settings = ['user.name=t', 'user.email=t@example.com', 'commit.gpgsign=false', 'protocol.file.allow=always'];
const git = (cwd, ...args) =>
  execFileSync('git', [...settings.flatMap((each) => ['-c', each]), ...args], { cwd, stdio: 'pipe' });

function repositoryWith(files) {
  const root = folderWith(files);
  git(root, 'init', '-q');
  git(root, 'add', '.');
  git(root, 'commit', '-qm', 'first');
  return root;
}

function withSubmodule(files, inner) {
  const root = repositoryWith(files);
  git(root, 'submodule', 'add', repositoryWith(inner), 'lib');
  git(root, 'commit', '-qm', 'second');
  return root;
}

/** Tries every way in. The file holds "zebra hidden", and another "zebra shown". */
async function expectKeptOut(workspace, name) {
  const retriever = retrieverOn(workspace);
  const all = JSON.stringify([
    await gatherContext(workspace, await retriever.filesMatching(nestedPattern)),
    await gatherDocuments(workspace, [{ kind: 'folder', file: workspace.folders[0].path }, { kind: 'diff' }]),
    await runTool(workspace, 'read_file', { path: name }),
    await runTool(workspace, 'search_text', { query: 'zebra' }),
  ]);
  expect(all).toContain('zebra shown');
  expect(all).not.toContain('zebra hidden');
  expect((await retriever.search('zebra', 5)).map(({ file }) => path.basename(file))).toEqual(['open.txt']);
}

const open = { 'open.txt': 'zebra shown' };
afterEach(() => vi.unstubAllEnvs());

test.each([
  ['NFC', 'NFD'],
  ['NFD', 'NFC'],
])('a rule in %s covers a name in %s', async (ruleForm, nameForm) => {
  const [rule, name] = ['privé/'.normalize(ruleForm), 'privé/a.txt'.normalize(nameForm)];
  await expectKeptOut(workspaceWith({ ...open, '.gitignore': rule, [name]: 'zebra hidden' }), name);
  const root = repositoryWith({ ...open, ...config(rule), [name]: 'old' });
  writeFiles(root, { [name]: 'zebra hidden' });
  await expectKeptOut(at(root), name);
});

test('a .gitignore in Latin-1 hides what it names, and nothing else', async () => {
  const files = { ...open, '.gitignore': Buffer.from('# café\nprivé/\n', 'latin1'), 'privé/a.txt': 'zebra hidden' };
  await expectKeptOut(workspaceWith(files), 'privé/a.txt');
});

test('a worktree obeys the excludes of its repository, also those added later', async () => {
  const [main, tree] = [repositoryWith(open), path.join(folderWith(), 'tree')];
  git(main, 'worktree', 'add', tree);
  writeFiles(tree, { 'mine.txt': 'zebra hidden' });
  const retriever = retrieverOn(at(tree));
  expect(await retriever.search('zebra', 5)).toHaveLength(2);
  writeFiles(main, { '.git/info/exclude': 'mine.txt' });
  expect(await retriever.search('zebra', 5)).toHaveLength(1);
  await expectKeptOut(at(tree), 'mine.txt');
  await expectKeptOut({ ...at(tree), trusted: false }, 'mine.txt');
});

test('a submodule obeys its own excludes, opened by itself or from above', async () => {
  const root = withSubmodule({ 'a.txt': '' }, open);
  writeFiles(root, { '.git/modules/lib/info/exclude': '/mine.txt', 'lib/mine.txt': 'zebra hidden' });
  await expectKeptOut(at(root), 'lib/mine.txt');
  await expectKeptOut(at(path.join(root, 'lib')), 'mine.txt');
});

test('the user’s own excludes count, wherever git keeps them', async () => {
  const home = folderWith({ 'git/ignore': 'usual.txt', named: 'named.txt' });
  vi.stubEnv('XDG_CONFIG_HOME', home);
  vi.stubEnv('GIT_CONFIG_GLOBAL', path.join(home, 'none'));
  await expectKeptOut(at(repositoryWith({ ...open, 'usual.txt': 'zebra hidden' })), 'usual.txt');
  const root = repositoryWith({ ...open, 'named.txt': 'zebra hidden' });
  git(root, 'config', 'core.excludesFile', path.join(home, 'named'));
  await expectKeptOut(at(root), 'named.txt');
});

test('the diff does not look into a submodule, whatever git is set to do', async () => {
  const root = withSubmodule({ ...open, ...config('plan.txt') }, { 'plan.txt': 'old' });
  git(root, 'config', 'diff.submodule', 'diff');
  writeFiles(root, { 'lib/plan.txt': 'zebra hidden' });
  await expectKeptOut(at(root), 'lib/plan.txt');
});

test('the diff of an outer folder obeys the configuration of one that is open inside it', async () => {
  const root = repositoryWith({ 'app/.context-inspector/config.json': '{"exclude":["/a.txt"]}', 'app/a.txt': 'old' });
  writeFiles(root, { 'app/a.txt': 'zebra hidden' });
  const folders = [root, path.join(root, 'app')].map((each) => ({ name: path.basename(each), path: each }));
  expect(JSON.stringify(await gatherDocuments({ ...at(root), folders }, [{ kind: 'diff' }]))).not.toContain('hidden');
});

test.runIf(process.platform === 'linux')('the diff leaves out an excluded file whose name is not UTF-8', async () => {
  const root = repositoryWith({ ...open, ...config('*.txt') });
  writeFileSync(Buffer.concat([Buffer.from(root), Buffer.from('/[é].txt', 'latin1')]), 'zebra hidden');
  git(root, 'add', '.');
  expect(JSON.stringify(await gatherDocuments(at(root), [{ kind: 'diff' }]))).not.toContain('hidden');
});

const skill = '---\nname: plan\ndescription: zebra hidden\n---\nzebra hidden';

test('the configuration excludes rules and skills too, but not the extension’s own files', async () => {
  const workspace = workspaceWith({
    ...config('.*', 'CLAUDE.md'),
    '.gitignore': 'CLAUDE.local.md',
    '.context-inspector/system.md': 'Mine.',
    'CLAUDE.md': 'zebra hidden',
    'CLAUDE.local.md': 'Personal.',
    '.claude/skills/plan/SKILL.md': skill,
  });
  const excluded = { kind: 'skipped', text: 'the configuration excludes it' };
  expect((await gatherContext(workspace)).parts.map(({ text, leftOut }) => leftOut ?? text)).toEqual([
    'Mine.',
    excluded,
    expect.stringContaining('Personal.'),
    excluded,
  ]);
  const skills = [{ skill: 'plan', source: { file: workspace.at('.claude/skills/plan/SKILL.md') } }];
  await expect(readSkill.run({ name: 'plan' }, { workspace, skills })).rejects.toThrow('excludes it');
});

describe.skipIf(process.platform === 'win32').each([
  ['excluded', config('private/')],
  ['ignored', { '.gitignore': 'private/' }],
])('a link to what is %s', (_, rules) => {
  const files = { ...open, ...rules, 'private/plan/SKILL.md': skill };

  test.each([
    ['AGENTS.md', 'private/plan/SKILL.md'],
    ['.context-inspector/system.md', 'private/plan/SKILL.md'],
    ['.claude/rules', 'private'],
    ['.agents/skills', 'private'],
  ])('brings nothing in as %s', async (link, target) => {
    const workspace = workspaceWith(files);
    mkdirSync(path.dirname(workspace.at(link)), { recursive: true });
    symlinkSync(workspace.at(target), workspace.at(link));
    await expectKeptOut(workspace, link);
  });

  test('brings nothing in as an attached folder', async () => {
    const workspace = workspaceWith(files);
    symlinkSync(workspace.at('private'), workspace.at('link'));
    const documents = await gatherDocuments(workspace, [{ kind: 'folder', file: workspace.at('link') }]);
    expect(documents.map(({ leftOut }) => leftOut?.text)).toEqual([expect.stringMatching(/(excludes|ignores) it/)]);
  });
});

import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { ClaudeLog, wastefulChats } from '../support/claude-log';
import { cli } from '../support/cli';
import { folderWith } from '../support/files';

const file = '.claude/projects/shop/one.jsonl';
const report = (root, home, ...args) => cli(root, ['report', ...args], undefined, home);
const json = (...args) => JSON.parse(report(...args, '--json').stdout);

test('it takes the root’s chats, or with --all every workspace’s, and the JSON adds up', () => {
  const root = folderWith();
  const home = folderWith({
    ...wastefulChats(root),
    [file]: new ClaudeLog({ cwd: `${root}-other` }).ask('Hi').reply().text,
  });
  const { totals, chats, parts, unexplained, advice } = json(root, home);
  expect([Object.keys(totals), chats.length]).toEqual([
    ['rounds', 'input', 'cacheRead', 'cacheWrite', 'output', 'cost'],
    3,
  ]);
  expect(parts.reduce((sum, { tokens }) => sum + tokens, unexplained)).toBe(
    totals.input + totals.cacheRead + totals.cacheWrite,
  );
  expect(advice[1]).toMatchObject({ message: expect.stringContaining('Workflow'), file: '.claude/settings.json' });
  const all = json(root, home, '--all', '--totals');
  expect([Object.keys(all), all.totals.rounds]).toEqual([['totals', 'chats'], totals.rounds + 1]);
});

test('it says which days are covered and whose prices these are, and a day is the user’s own', () => {
  const log = new ClaudeLog({ start: '2026-11-02T03:00:00Z' }).ask('Hi').reply().wait(600).reply();
  const home = folderWith({ [file]: log.text });
  vi.stubEnv('TZ', 'America/Los_Angeles');
  try {
    expect(report(home, home, '--all').stdout).toContain(
      '2026-11-01 to 2026-11-02. Costs are at API prices, whatever your plan.',
    );
    expect(json(home, home, '--all', '--since', '2026-11-02').totals.rounds).toBe(1);
  } finally {
    vi.unstubAllEnvs();
  }
});

test('--patch prints what git can apply, and changes nothing', () => {
  const root = folderWith({ '.claude/settings.json': '{\n  // Ours\n  "model": "opus"\n}' });
  const { stdout } = report(root, folderWith(wastefulChats(root)), '--patch');
  expect(existsSync(path.join(root, '.claude/settings.local.json'))).toBe(false);
  execFileSync('git', ['apply', '-'], { cwd: root, input: stdout });
  expect(readFileSync(path.join(root, '.claude/settings.json'), 'utf8')).toMatch(/\/\/ Ours[^]*"Workflow"/);
  expect(JSON.parse(readFileSync(path.join(root, '.claude/settings.local.json'), 'utf8'))).toEqual({
    deniedMcpServers: [{ serverName: 'tickets' }],
  });
});

test('a model with no price is not free, and text from a log cannot steer the terminal', () => {
  const home = folderWith({
    [file]: new ClaudeLog({ model: 'own\u001b[2J' }).ask('Hi \u001b]0;title\u0007').reply().text,
  });
  for (const args of [[], ['--totals']]) {
    const { stdout, stderr } = report(home, home, file, ...args);
    expect([stdout.startsWith('unpriced for 1 round'), (stdout + stderr).includes('\u001b')]).toEqual([true, false]);
  }
  expect(json(home, home, file).totals).toMatchObject({ cost: null, incomplete: true });
});

test('with no logs it says where it looked, and bad arguments are refused', () => {
  const home = folderWith();
  expect(report(home, home)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining(path.join(home, '.codex', 'sessions')),
  });
  expect(report(home, home, 'nowhere')).toMatchObject({ status: 2, stderr: 'error: nowhere: it does not exist\n' });
  expect([report(home, home, '--since', '2026-02-30').status, report(home, home, '--json', '--patch').status]).toEqual([
    2, 2,
  ]);
});

test('inspect gives a log’s rounds as rebuilt, with what is unexplained beside the count and not in it', () => {
  const home = folderWith({ [file]: new ClaudeLog().ask('Hi').replies(2).text });
  const rounds = cli(home, ['inspect', '--request', file, '--json'])
    .stdout.trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(rounds.map(({ fidelity, findings }) => [fidelity, findings])).toEqual([
    ['rebuilt', []],
    ['rebuilt', []],
  ]);
  for (const { tokens, billed, unexplained, layers } of rounds)
    expect([tokens + unexplained, layers.reduce((sum, layer) => sum + layer.tokens, 0)]).toEqual([billed, tokens]);
});

test('inspect fills the window of a log’s round by its bill, and says that the count is of what is logged', () => {
  const home = folderWith({ [file]: new ClaudeLog().ask('Hi').replies(2).text });
  const { stdout } = cli(home, ['inspect', '--request', file]);
  const rounds = [
    ...stdout.matchAll(/Billed (\S+) tokens.*\n.*\n(.*)\nWindow (\S+): (\S+) used · (\S+) .* (\S+) free/g),
  ];
  expect(rounds).toHaveLength(2);
  for (const [, billed, total, ...window] of rounds) {
    const [size, used, reserve, free] = window.map((each) => Number(each.replaceAll(',', '')));
    expect([window[1], used + reserve + free]).toEqual([billed, size]);
    expect(total).toMatch(/, for what is logged · at least /);
  }
});

test('an empty report names only the limits that left chats out', () => {
  const home = folderWith({ [file]: new ClaudeLog().ask('Hi').reply().text });
  const noteFor = (...args) => report(folderWith(), home, '--totals', ...args).stderr;
  expect(noteFor()).toMatch(/^note: No billed round was found in .*\. That leaves out 1 chat\. --all takes those of/);
  expect(noteFor('--all', '--since', '2999-01-01')).toBe(
    'note: No billed round was found since that day. That leaves out 1 chat.\n',
  );
});

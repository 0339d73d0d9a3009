import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { folderWith } from '../support/files';
import { prose, token } from '../support/findings';

test('a budget for instructions fails the run, and names the largest file', () => {
  const root = folderWith({
    'AGENTS.md': prose(300),
    '.context-inspector/config.json': '{"budgets":{"instructions":100,},}',
  });
  expect(cli(root, ['check'])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^AGENTS.md:1: error budget: The layer Instructions has \d+ tokens.*\n$/),
  });
});

test('a clean workspace passes in silence, and fails on --max-tokens', () => {
  const root = folderWith({ 'AGENTS.md': 'Be brief.' });
  expect(cli(root, ['check', 'Hi'])).toMatchObject({ status: 0, stdout: '' });
  const { status, stdout } = cli(root, ['check', 'Hi', '--max-tokens', '10', '--json']);
  expect([status, JSON.parse(stdout).findings]).toMatchObject([1, [{ rule: 'budget', severity: 'error' }]]);
});

test('a finding in a file of requests names its line there, and masks its secret', () => {
  const body = (content) => ({ model: 'gpt-4o', messages: [{ role: 'user', content }] });
  const root = folderWith({
    'a.jsonl': [body('Hi'), body(token)].map((each) => JSON.stringify(each)).join('\r\n'),
    'b.json': JSON.stringify(body(token), null, 2),
  });
  const said = ': error secret: Your message holds a GitHub token, ghp_••••••.\n';
  expect(['a.jsonl', 'b.json'].map((file) => cli(root, ['check', '--request', file]).stdout)).toEqual([
    `a.jsonl:2${said}`,
    `b.json:6${said}`,
  ]);
  expect(cli(root, ['inspect', '--request', 'b.json', '--json']).stdout).not.toContain(token);
});

test('a body in no known format never passes, and inspect still shows it', () => {
  const root = folderWith({
    'a.json': '{"inputs": "Hi"}',
    'b.json': '{"contents": [{"parts": [{"text": "Count the crates."}]}]}',
  });
  expect(cli(root, ['check', '--request', 'a.json'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/a.json:1: this body cannot be checked.*Gemini/),
  });
  expect(cli(root, ['inspect', '--request', 'a.json']).status).toBe(0);
  expect(
    ['100', '2'].map((limit) => cli(root, ['check', '--request', 'b.json', '--max-tokens', limit]).status),
  ).toEqual([0, 1]);
});

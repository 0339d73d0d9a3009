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

test.each(['claude-opus-4-6', 'gemini-3.6-flash'])('a workspace is checked for %s without a question', (model) => {
  expect(cli(folderWith(), ['check', '--model', model])).toMatchObject({ status: 0, stdout: '' });
});

test('a refused option is placed on its own line', () => {
  const body = { model: 'gpt-4o', messages: [{ role: 'user', content: 'Hi' }], temperature: 3 };
  const { stdout } = cli(folderWith({ 'a.json': JSON.stringify(body, null, 2) }), ['check', '--request', 'a.json']);
  expect(stdout).toMatch(/^a.json:9: error refused/);
});

test('a prompt that Ollama would cut to its `num_ctx` fails', () => {
  const statusAt = (size) => {
    const body = {
      model: 'qwen3',
      options: { num_ctx: size },
      messages: [{ role: 'user', content: 'a b '.repeat(1500) }],
    };
    return cli(folderWith({ 'a.json': JSON.stringify(body) }), ['check', '--request', 'a.json']).status;
  };
  expect([2048, 8192].map(statusAt)).toEqual([1, 0]);
});

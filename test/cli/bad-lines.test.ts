import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { chatBody } from '../support/capture';
import { cli } from '../support/cli';
import { folderWith } from '../support/files';
import { token } from '../support/findings';

const line = (text) => JSON.stringify(chatBody(text));
const damaged = Buffer.from(`\n{"model":\n${line('Hi')}\n${line('café')}\n${line(token)}\n`, 'latin1');

test.each([
  [['inspect'], /Request 1 of 2[^]*Request 2 of 2/],
  [['inspect', '--json'], /^(\{.*\}\n){2}$/],
  [['check'], /^r.jsonl:5: error secret/],
])('%j reports the good lines, names the bad ones, and ends with 2', (command, output) => {
  expect(cli(folderWith({ 'r.jsonl': damaged }), [...command, '--request', 'r.jsonl'])).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(output),
    stderr: expect.stringMatching(
      /^error: --request r.jsonl: it is cut short at line 2.*\nerror: .*byte.* line 4.*\n$/,
    ),
  });
});

test
  .skipIf(process.platform === 'win32')
  .each([
    'inspect <(cat r.json)',
    'cat r.json | inspect /dev/stdin',
    'inspect /dev/stdin',
    'mkfifo pipe; cat r.json > pipe & inspect pipe',
  ])('a pipe works as --request: %s', (script) => {
  const { status, stdout } = spawnSync(
    'bash',
    ['-c', `inspect() { "$NODE" "$CLI" inspect --json --request "$1"; }; ${script}`],
    {
      cwd: folderWith({ 'r.json': line('Hi') }),
      env: { ...process.env, NODE: process.execPath, CLI: path.resolve('dist/cli.js') },
      input: line('Hi'),
    },
  );
  expect([status, JSON.parse(stdout).tokens]).toEqual([0, 8]);
});

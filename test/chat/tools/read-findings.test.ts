import { expect, test } from 'vitest';
import { chatWith } from '../../support/session';

const secret = ['ghp', 'Zq3vT8nLw1xYc5RbK7mHs2DfJ9gPa4UeV6oN'].join('_');

test.each([{}, { start_line: 3 }])('a secret in a read of %j points at its line of the file', async (range) => {
  const chat = await chatWith({
    files: { 'src/a.txt': `one\ntwo\nthree\n${secret}\nfive` },
    script: [{ calls: [['read_file', { path: 'src/a.txt', ...range }]] }],
  });
  void chat.ask('Hello');
  await chat.held(0);
  await chat.session.runner.sendHeld();
  const { findings } = (await chat.held(1)).inspection;
  expect(findings.find(({ rule }) => rule === 'secret').place).toEqual({
    file: chat.workspace.at('src/a.txt'),
    path: 'src/a.txt',
    line: 4,
  });
});

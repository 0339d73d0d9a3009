/** What is said of a call, on the screen and to the model, when the window was reloaded before its result. */
import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { chatView } from '../../src/views/chat/chat-view';
import { chatWith } from '../support/session';

const create = ['create_file', { path: 'new.txt', text: 'x' }];
const allow = { kind: 'allow', forChat: false };

/** A chat that waits at the question about its first call. `reload` opens its log as it stood then. */
async function asking(calls, toolMode = 'act') {
  const chat = await chatWith({
    hold: 'never',
    toolMode,
    files: { 'a.txt': 'a' },
    script: [{ calls }, { text: 'Done.' }],
  });
  const ended = chat.ask('Go');
  await chat.asked();
  copyFileSync(chat.file, `${chat.file}.then`);
  async function reload() {
    await chat.session.runner.stop();
    copyFileSync(`${chat.file}.then`, chat.file);
    return chat.reopen();
  }
  return { ...chat, ended, reload };
}

async function accountOf(session) {
  await session.next.workspaceChanged();
  const { body } = session.live.request;
  const states = chatView(session).turns[1].outputs.map(({ state }) => state);
  void session.runner.resume();
  await expect.poll(() => session.gate.question).toBeDefined();
  const { title } = session.gate.question;
  await session.runner.stop();
  return { states, title, told: body.match(/did not run|may or may not have run/g) };
}

test.each([
  ['a write', create, 'act', 'Create this file?'],
  ['a command', ['run_command', { command: 'echo a' }], 'act', 'Run this command?'],
  ['a read, when every call is asked about', ['read_file', { path: 'a.txt' }], 'step', 'Run read_file?'],
])('%s that was never allowed did not run, and nor did the call after it', async (_, call, mode, title) => {
  const chat = await asking([call, create], mode);
  expect(await accountOf(await chat.reload())).toEqual({
    states: ['waiting', 'waiting'],
    title,
    told: ['did not run', 'did not run'],
  });
});

test('a call that was allowed is in the log before it acts, and may have run', async () => {
  const chat = await asking([create]);
  const { editor } = chat.session.environment;
  let log;
  vi.spyOn(editor, 'create').mockImplementationOnce(async () => (log = chat.log()));
  await chat.asked(allow);
  await chat.ended;
  writeFileSync(chat.file, log);
  const session = await chat.reopen();
  await session.next.workspaceChanged();
  expect(chatView(session).turns[1].outputs[0].state).toBe('interrupted');
  expect(session.live.request.body).toContain('may or may not have run');
});

test('an older log marked a call before it was allowed, so such a call may have run, even if it is now denied', async () => {
  const chat = await asking([create]);
  const marked = await chat.reload();
  await marked.chat.record({ type: 'ran', id: 'old', round: marked.chat.transcript.allRounds[0].id, call: 0 });
  const session = await chat.reopen();
  const ended = session.runner.resume();
  await expect.poll(() => session.gate.question?.title).toContain('may have run');
  session.gate.answer(session.gate.question.id, { kind: 'deny', reason: '' });
  await ended;
  expect(chat.results(session)[0]).toContain('may have had an effect');
});

test('Stop at the question tells the model that the call did not run', async () => {
  const chat = await asking([create]);
  await chat.session.runner.stop();
  expect([chat.results()[0], existsSync(chat.workspace.at('new.txt'))]).toEqual([
    expect.stringContaining('create_file did not run'),
    false,
  ]);
});

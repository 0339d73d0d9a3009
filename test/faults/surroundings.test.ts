import { open } from 'node:fs/promises';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Chat } from '../../src/rounds/chat';
import { inWorker } from '../../src/threads/in-worker';
import { folderWith } from '../support/files';
import { chatWith } from '../support/session';

const done = { text: 'Done.' };

test.each([
  ['ENOSPC', 'the disk is full'],
  ['EROFS', 'the disk is read-only'],
])('after %s in the middle of a write nothing is sent or lost, and the chat goes on', async (code, said) => {
  const chat = await chatWith({ hold: 'never', script: [done, done] });
  await chat.ask('One');
  const [before, handle] = [chat.log(), await open(chat.file)];
  await handle.close();
  const { write } = handle;
  const failing = vi
    .spyOn(Object.getPrototypeOf(handle), 'write')
    .mockImplementationOnce(function (bytes) {
      return write.call(this, bytes.subarray(0, 50));
    })
    .mockRejectedValueOnce(Object.assign(new Error(code), { code }));
  onTestFinished(() => failing.mockRestore());
  await chat.ask('Two');
  expect([chat.session.fault, chat.session.composer.draft.text, chat.server.received.length, chat.log()]).toEqual([
    expect.stringContaining(said),
    'Two',
    1,
    before,
  ]);
  await chat.session.runner.submit();
  expect((await Chat.open(chat.file)).transcript.turns).toHaveLength(4);
});

test('two windows that append to one log lose no entry', async () => {
  const chat = await chatWith({ hold: 'never', script: [() => done] });
  await chat.ask('One');
  const other = await chat.reopen();
  other.composer.setDraft({ ...other.composer.draft, text: 'Three' });
  await Promise.all([chat.ask('Two'), other.runner.submit()]);
  const { written, damagedLines, transcript } = await Chat.open(chat.file);
  const questions = written.filter(({ type }) => type === 'message').map(({ text }) => text);
  expect([questions.sort(), damagedLines]).toEqual([['One', 'Three', 'Two'], []]);
  expect(transcript.allRounds.map(({ reply }) => reply.stop)).toEqual(['end', 'end', 'end']);
});

test('a worker that dies fails its call in plain words, and the next call starts another', async () => {
  const source = `const { parentPort } = require('node:worker_threads');
    parentPort.on('message', ({ id, method }) => (method === 'die' ? process.exit(1) : parentPort.postMessage({ id, value: require('node:worker_threads').threadId })));`;
  const worker = inWorker(path.join(folderWith({ 'worker.cjs': source }), 'worker.cjs'), { idleMilliseconds: 20 });
  onTestFinished(worker.dispose);
  const first = await worker.name();
  await expect(worker.die()).rejects.toThrow('worker stopped');
  const second = await worker.name();
  expect(second).not.toBe(first);
  await expect.poll(() => worker.name(), { interval: 100 }).not.toBe(second);
});

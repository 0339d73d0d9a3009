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
  const failing = vi.spyOn(Object.getPrototypeOf(handle), 'appendFile').mockImplementationOnce(async function (text) {
    await this.write(text.slice(0, 50));
    throw Object.assign(new Error(code), { code });
  });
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

test('of two windows on one chat, the one that is behind is refused and keeps its message', async () => {
  const chat = await chatWith({ hold: 'never', script: [done, done] });
  await chat.ask('One');
  const other = await chat.reopen();
  await chat.ask('Two');
  other.composer.setDraft({ ...other.composer.draft, text: 'Three' });
  await other.runner.submit();
  expect([other.fault, other.composer.draft.text, chat.server.received.length]).toEqual([
    expect.stringContaining('another window'),
    'Three',
    2,
  ]);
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

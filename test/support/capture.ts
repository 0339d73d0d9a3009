import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { partsOf } from '../../src/inspection/inspection';
import { Chat } from '../../src/rounds/chat';
import { newChatFile } from '../../src/rounds/log/chat-list';
import { analyst } from '../../src/sources/analyst';
import { Capture } from '../../src/sources/capture/capture';
import { startProxy } from '../../src/sources/proxy/proxy';
import { folderWith, workspaceWith } from './files';
import { modelServer } from './model-server';

/** A proxy in front of a scripted model, or of any other upstream. */
export async function captureWith({ hold = 'never', files, upstream: other, ...overrides } = {}) {
  const [upstream, workspace, directory] = [
    await modelServer(() => ({ text: 'Fine.' })),
    workspaceWith(files),
    folderWith(),
  ];
  const [events, taken, settings] = [[], [], { hold }];
  const onEvent = (message) => events.push(message);
  const capture = new Capture({
    environment: {
      analyst: { ...analyst, ...overrides.analyst },
      redacted: new Set(),
      allowed: new Set(),
      sources: () => workspace,
      preferences: () => ({ models: [] }),
    },
    hold: () => settings.hold,
    logFor: () => new Chat(newChatFile(path.join(directory, 'captured'))),
    onChange: () => undefined,
    onEvent,
  });
  const proxy = await startProxy({
    onEvent,
    onlyWatches: () => capture.onlyWatches,
    onCall: (call) => taken.push(capture.take(call)),
  });
  onTestFinished(async () => {
    await proxy.close();
    upstream.close();
    await Promise.all(taken);
  });
  const address = proxy.addressOf(other ?? upstream.baseUrl);
  return {
    capture,
    upstream,
    address,
    events,
    settings,
    logged: () => Promise.all(taken),
    async post(body, { path = '/chat/completions', ...options } = {}) {
      const isRaw = typeof body === 'string' || Buffer.isBuffer(body);
      const response = await fetch(address + path, {
        method: 'POST',
        body: isRaw ? body : JSON.stringify(body),
        ...options,
      });
      return { status: response.status, text: await response.text() };
    },
    async held(count = 1) {
      await expect.poll(() => capture.waiting.length).toBe(count);
      const waiting = capture.waiting[count - 1];
      const { chat } = waiting.offered;
      return {
        waiting,
        chat,
        part: (label) => partsOf(waiting.offered.inspection).find((part) => part.label.startsWith(label)),
        choose: (choice) => chat.choose(choice, waiting.offered.prompt),
        refuse: () => waiting.decline('refused'),
        send: () => capture.send(waiting.approval),
      };
    },
  };
}

export const chatBody = (...texts) => ({
  model: 'gpt-4o',
  stream: true,
  messages: texts.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content })),
});

import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { withAttachments } from '../../src/agent/draft';
import { Session } from '../../src/agent/session';
import { Chat } from '../../src/history/chat';
import { analyst } from '../../src/inspection/analyst';
import { partsOf } from '../../src/inspection/inspection';
import { builtInTools } from '../../src/tools/built-in';
import { askLocalServer } from '../../src/wire/local-server';
import { folderWith, workspaceWith } from './files';
import { modelServer } from './model-server';

export const key = 'key-for-tests-0123456789';

/** A chat on a scratch workspace, against a scripted model. */
export async function chatWith({ files = {}, script = [], format = 'openai-chat', model = {}, ...overrides } = {}) {
  const workspace = workspaceWith(files);
  const server = await modelServer(...script);
  const file = path.join(folderWith(), 'chat.jsonl');
  const preferences = {
    model: { model: 'gpt-4o', baseUrl: server.baseUrl, format, ...model },
    models: [],
    hold: 'every',
    roundLimit: 20,
    ...overrides,
  };
  const environment = {
    sources: () => workspace,
    preferences: () => preferences,
    keyFor: async () => key,
    localServer: (settings) => askLocalServer(settings, key),
    tools: builtInTools,
    analyst,
  };
  const session = new Session(new Chat(file), environment, () => undefined);
  onTestFinished(async () => {
    await session.stop();
    server.close();
  });
  /** Waits until the request holds every change made so far. */
  const settled = async (act = () => undefined) => {
    await act();
    return session.workspaceChanged();
  };
  return {
    session,
    server,
    workspace,
    preferences,
    file,
    settled,
    log: () => (existsSync(file) ? readFileSync(file, 'utf8') : ''),
    reopen: async () => new Session(await Chat.open(file), environment, () => undefined),
    ask(text, ...names) {
      session.setDraft(
        withAttachments(
          { ...session.draft, text },
          names.map((name) => ({ kind: 'file', file: workspace.at(name) })),
        ),
      );
      return session.submit();
    },
    async held(sent) {
      await expect.poll(() => [session.phase.kind, server.received.length]).toEqual(['held', sent]);
      return session.live;
    },
    part: (label, layer) =>
      partsOf(session.live.inspection).find((part) => part.label.startsWith(label) && (!layer || part.layer === layer)),
  };
}

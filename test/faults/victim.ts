/** A chat that runs until it is killed. It prints the ids of each write once that has been acknowledged. */
import { appendFileSync, existsSync, writeFileSync, writeSync } from 'node:fs';
import path from 'node:path';
import { Session } from '../../src/chat/session';
import { Servers } from '../../src/chat/tools/mcp/servers';
import { Chat } from '../../src/rounds/chat';
import { LogFile } from '../../src/rounds/log/log-file';

const [root, baseUrl] = process.argv.slice(2);
const { append } = LogFile.prototype;
LogFile.prototype.append = async function (entries) {
  await append.call(this, entries);
  writeSync(1, entries.map(({ id }) => `${id}\n`).join(''));
};

// Counting is the parent's work, which spares each of the many victims the loading of a vocabulary.
const answers = new Map();
process.on('message', ({ id, value }) => answers.get(id)(value));
const asking =
  (method) =>
  (...args) =>
    new Promise((resolve) => process.send({ id: answers.set(answers.size, resolve).size - 1, method, args }));

const environment = {
  sources: () => ({ folders: [{ name: 'w', path: root }], trusted: true, unsavedText: () => undefined }),
  preferences: () => ({
    model: { model: 'gpt-4o', baseUrl, format: 'openai-chat' },
    models: [],
    hold: 'never',
    toolMode: 'act',
    alwaysAllow: ['write'],
    roundLimit: 1000,
  }),
  keyFor: async () => undefined,
  localServer: async () => undefined,
  servers: new Servers({ answersFor: async () => undefined }, () => undefined),
  editor: {
    async create(file, text) {
      appendFileSync(path.join(root, 'ran.txt'), `${path.basename(file)}\n`);
      await new Promise((resolve) => setTimeout(resolve, 3));
      writeFileSync(file, text);
    },
  },
  now: Date.now,
  redacted: new Set(),
  callTimes: { get: () => ({}), set: async () => undefined },
  analyst: new Proxy({}, { get: (_, method) => asking(method) }),
  retriever: { filesMatching: async () => [], search: async () => [], rankTexts: async () => [] },
  personalMemory: path.join(root, 'memory.md'),
};

async function main() {
  const file = path.join(root, 'chat.jsonl');
  const chat = existsSync(file) ? await Chat.open(file) : new Chat(file);
  const deny = () =>
    session.gate.question && session.gate.answer(session.gate.question.id, { kind: 'deny', reason: '' });
  const session = new Session(chat, environment, () => setImmediate(deny));
  await session.runner.resume();
  while (!session.fault) {
    session.composer.setDraft({ ...session.composer.draft, text: 'Go on' });
    await session.runner.submit();
  }
  throw new Error(session.fault);
}

void main();

import fc from 'fast-check';
import { appendFileSync, copyFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { partInfoSchema } from '../../src/request/part';
import { digestOf } from '../../src/request/request';
import { Chat } from '../../src/rounds/chat';
import { listChats } from '../../src/rounds/log/chat-list';
import { RequestStore } from '../../src/rounds/log/request-store';
import { upgraded, upgradedPart } from '../../src/rounds/log/version-1';
import { roundsOf } from '../../src/rounds/transcript';
import { folderWith } from '../support/files';

const requestOf = (body) => ({
  format: 'openai-chat',
  url: 'http://127.0.0.1/v1',
  headers: {},
  body,
  digest: digestOf(body),
  labels: [],
});
const message = (id) => ({ type: 'message', id, text: `question ${id}`, attachments: [], documents: [] });

async function savedChat(rounds = 2) {
  const chat = new Chat(path.join(folderWith(), 'chats', 'chat.jsonl'));
  for (let round = 0; round < rounds; round++) {
    chat.addPending(message(`m${round}`));
    await chat.recordRequest(requestOf(`{"messages":["body ${round}"]}`), { model: 'm', window: { reserve: 1 } });
  }
  return chat;
}

function stored(bodies) {
  const store = new RequestStore();
  const entries = bodies.map((body, index) => {
    const entry = { id: `r${index}`, ...store.pack(requestOf(body)) };
    store.add(entry);
    return entry;
  });
  return { entries, rebuilt: (entry) => store.rebuild(entry).body };
}

test('any sequence of bodies is rebuilt byte for byte', () => {
  const property = fc.property(fc.array(fc.oneof(fc.json(), fc.string()), { maxLength: 6 }), (some) => {
    const bodies = [...some, ...some];
    const { entries, rebuilt } = stored(bodies);
    expect(entries.map(rebuilt)).toEqual(bodies);
  });
  fc.assert(property, { seed: 1 });
});

test('400 rounds take under twice the last body, even when an early field changes every round', () => {
  const messages = Array.from({ length: 400 }, (_, index) => ({ role: 'user', content: `${index} `.repeat(150) }));
  const bodies = messages.map((_, index) =>
    JSON.stringify({ turn: index, messages: messages.slice(0, index + 1), stream: true }),
  );
  expect(JSON.stringify(stored(bodies).entries).length).toBeLessThan(2 * bodies.at(-1).length);
});

test('switching one document off does not store the others again', () => {
  const documents = Array.from(
    { length: 20 },
    (_, index) => `File ${index}:\n\`\`\`\n${`${index} `.repeat(2000)}\n\`\`\``,
  );
  const bodyOf = (kept) => JSON.stringify({ messages: [{ content: kept.join('\n\n') }] });
  expect(JSON.stringify(stored([bodyOf(documents), bodyOf(documents.toSpliced(5, 1))]).entries[1]).length).toBeLessThan(
    500,
  );
});

test.skipIf(process.platform === 'win32')('only the owner can read a log', async () => {
  const { file } = await savedChat();
  expect([statSync(file).mode & 0o777, statSync(path.dirname(file)).mode & 0o777]).toEqual([0o600, 0o700]);
});

test('a torn last line is no damage, even after more is written', async () => {
  const { file } = await savedChat();
  appendFileSync(file, '{"type":"repl');
  const before = readFileSync(file, 'utf8');
  await (await Chat.open(file)).record({ type: 'title', id: 't', title: 'Renamed' });
  expect(await Chat.open(file)).toMatchObject({ title: 'Renamed', damagedLines: [] });
  expect(readFileSync(file, 'utf8').startsWith(before)).toBe(true);
  expect(await listChats(path.dirname(file))).toMatchObject([{ title: 'Renamed' }]);
});

test('a damaged line is reported and the rest is shown', async () => {
  const { file } = await savedChat();
  writeFileSync(file, readFileSync(file, 'utf8').replace('"id":"m1"', 'garbage').replace('body 0', 'body X'));
  const chat = await Chat.open(file);
  expect(chat.damagedLines).toEqual([4]);
  expect(chat.transcript.turns.map(({ kind }) => kind)).toEqual(['user', 'model', 'model']);
  expect(() => chat.requestOf(roundsOf(chat.transcript)[0].request)).toThrow(/does not match its digest/);
});

test('a log from a newer version is refused', async () => {
  const { file } = await savedChat();
  writeFileSync(file, readFileSync(file, 'utf8').replace('"version":2', '"version":99'));
  await expect(Chat.open(file)).rejects.toThrow(/update the extension/);
});

test('a version 1 log opens whole', async () => {
  const file = path.join(folderWith(), 'chat.jsonl');
  copyFileSync('test/history/version-1.jsonl', file);
  const chat = await Chat.open(file);
  expect(chat).toMatchObject({ title: 'Arithmetic', damagedLines: [] });
  expect(chat.transcript.turns.map((turn) => turn.text ?? turn.reply.stop)).toEqual([
    'What is it?',
    'toolCalls',
    'end',
  ]);
  expect([...chat.transcript.choices.values()]).toEqual([{ kind: 'switch', target: 'tool/list_files', on: false }]);
  expect(chat.requestOf(roundsOf(chat.transcript)[1].request).body).toContain('44577792');
});

test.each([
  ['release-0.1.jsonl', 'Zebras', ['toolCalls', 'end', 'end', 'end', 'end']],
  ['release-0.1-captured.jsonl', 'node: Hi', ['end', 'end']],
])('%s opens with every field of every entry, and gives its requests back', async (name, title, stops) => {
  const file = path.join('test/history', name);
  const chat = await Chat.open(file);
  const [, ...entries] = readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const asInVersion1 = JSON.stringify(chat.written, (_, value) => {
    if (!value?.key || !value.layer) return value;
    const { key, leftOut, ...unchanged } = value;
    const flags = leftOut?.kind === 'spare' && { spare: true, switchedOff: true };
    return { id: key, leftOut: leftOut?.text, ...flags, ...unchanged };
  });
  expect([chat.title, JSON.parse(asInVersion1)]).toEqual([title, entries]);
  expect(chat.transcript.allRounds.map(({ request, reply }) => chat.requestOf(request) && reply.stop)).toEqual(stops);
});

test.each([
  [{ leftOut: 'switched off', switchedOff: true }, { leftOut: { kind: 'switchedOff', text: 'switched off' } }],
  [{ leftOut: 'too weak', switchedOff: true, spare: true }, { leftOut: { kind: 'spare', text: 'too weak' } }],
  [{ leftOut: 'not YAML', broken: true }, { leftOut: { kind: 'broken', text: 'not YAML' } }],
  [{ leftOut: 'locked until f is called' }, { leftOut: { kind: 'locked', text: 'locked until f is called' } }],
  [{ leftOut: 'it is empty' }, { leftOut: { kind: 'skipped', text: 'it is empty' } }],
  [{ switchedOff: true }, { placeholder: true }],
  [
    { spare: true, notes: ['taken in', 'edited'] },
    { edited: true, notes: ['taken in'] },
  ],
])('the state %j of version 1 is read as data', (stored, state) => {
  const part = { layer: 'documents', label: 'a', author: 'you' };
  expect(partInfoSchema.parse(upgradedPart({ id: 'k', ...part, ...stored }))).toEqual({ key: 'k', ...part, ...state });
});

test.each([
  ['a.example refused the key (HTTP 401). Enter a valid one with Set Up Model.', true],
  ['a.example did not answer in time.', undefined],
])('a reply of version 1 that says “%s” offers Set Up Model as it did', (error, needsSetUp) => {
  expect(upgraded({ type: 'reply', reply: { error } }).reply.needsSetUp).toBe(needsSetUp);
});

test('a chat of version 1 goes on in its own file, and opens whole afterwards', async () => {
  const file = path.join(folderWith(), 'chat.jsonl');
  copyFileSync('test/history/release-0.1.jsonl', file);
  const chat = await Chat.open(file);
  const last = chat.requestOf(chat.transcript.allRounds.at(-1).request);
  await chat.recordRequest(last, { model: last.model, window: { reserve: 1 } });
  const reopened = await Chat.open(file);
  expect([reopened.damagedLines, reopened.written]).toEqual([[], chat.written]);
  expect(reopened.requestOf(reopened.transcript.allRounds.at(-1).request)).toEqual(last);
});

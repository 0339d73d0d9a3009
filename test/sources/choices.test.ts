/** What the user decides about one program's request acts on that request, in full, and on no other program's. */
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { deleteChat } from '../../src/rounds/log/side-file';
import { allowForGood } from '../../src/rounds/withhold';
import { roundView, shownRound } from '../../src/views/inspector/sent-rounds';
import { captureWith, chatBody } from '../support/capture';
import { token } from '../support/findings';

const from = (program) => ({ headers: { 'user-agent': program } });

/** A request whose calls each have one of these names and results. */
const withResults = (question, ...results) => ({
  ...chatBody(question),
  messages: [
    ...chatBody(question).messages,
    ...results.flatMap(([name, content], index) => [
      {
        role: 'assistant',
        tool_calls: [{ id: `c${index}`, type: 'function', function: { name, arguments: '{"path":"a"}' } }],
      },
      { role: 'tool', tool_call_id: `c${index}`, content },
    ]),
  ],
});

test.each(['another', 'one'])(
  'a note in place of a re-read file does not replace the only copy in a chat of %s',
  async (other) => {
    const all = await captureWith({ hold: 'every' });
    const read = ['read_file', 'A line of the file. '.repeat(60)];
    const first = all.post(withResults('Fix it', read, read), from('one'));
    const { waiting, choose, send } = await all.held();
    await choose(waiting.offered.inspection.findings.find(({ rule }) => rule === 'duplicate').fixes[0].choice);
    await send();
    await first;
    all.settings.hold = 'never';
    const single = withResults('Explain it', read);
    await all.post(single, from(other));
    expect(all.upstream.received[0].body).toContain('the same text as above');
    expect(all.upstream.received[1].json).toEqual(single);
  },
);

test.each(['another', 'one'])('a refusal does not refuse a chat of %s whose last result is the same', async (other) => {
  const all = await captureWith({ hold: 'every' });
  const first = all.post(withResults('Delete it', ['remove', 'OK']), from('one'));
  (await all.held()).refuse();
  await first;
  const second = all.post(withResults('Test it', ['run_tests', 'OK']), from(other));
  await (await all.held()).send();
  expect((await second).status).toBe(200);
});

test('a request with a secret goes only once that is allowed, and is then not said to have sent a secret', async () => {
  const all = await captureWith({ hold: 'finding' });
  const answer = all.post(chatBody(`Use ${token}`));
  const { waiting, chat, choose, send } = await all.held();
  await send();
  expect(await Promise.race([waiting.decision, 'held'])).toBe('held');
  await choose({ kind: 'dismiss', finding: waiting.offered.inspection.findings[0].key, on: true });
  await send();
  await answer.then(all.logged);
  const [round] = chat.chat.transcript.allRounds;
  const { notices } = roundView(chat, round, await shownRound(chat, round));
  expect([all.upstream.received.length, notices.map(({ severity }) => severity)]).toEqual([1, ['hint']]);
});

test('a value that is allowed for good holds no other chat, and is not masked', async () => {
  const all = await captureWith({ hold: 'finding' });
  const refused = all.post(chatBody(`Use ${token}`), from('one'));
  const { waiting, chat, refuse } = await all.held();
  await allowForGood(chat.environment, waiting.offered.inspection.findings[0].key, waiting.offered.request);
  refuse();
  await refused;
  await all.post(chatBody(`Try ${token}`), from('another')).then(all.logged);
  expect(all.capture.chats.at(-1).chat.transcript.allRounds[0].fidelity).toBe('wire');
});

test.each([
  ['/chat/completions', { type: 'function', function: { name: 'f' } }, (tool) => tool.function],
  ['/messages', { name: 'f', input_schema: { type: 'object' } }, (tool) => tool],
])(
  'at %s a tool that has no description is sent with the one that the user typed',
  async (route, tool, definitionOf) => {
    const all = await captureWith({ hold: 'every' });
    const answer = all.post({ ...chatBody('Hi'), tools: [tool] }, { path: route });
    const { part, choose, send } = await all.held();
    await choose({ kind: 'edit', target: part('f').key, text: 'Finds "it".' });
    await send();
    await answer;
    expect(definitionOf(all.upstream.received[0].json.tools[0])).toEqual({
      ...definitionOf(tool),
      description: 'Finds "it".',
    });
  },
);

test('signed thinking that holds a redacted secret is left out, with the reason', async () => {
  const all = await captureWith({ hold: 'every' });
  const said = { type: 'text', text: 'Fine.' };
  const thinking = { type: 'thinking', thinking: `The key is ${token}`, signature: 'signed' };
  const answer = all.post(chatBody('Hi', [thinking, said], 'More'), { path: '/messages' });
  const { waiting, part, choose, send } = await all.held();
  await choose(waiting.offered.inspection.findings[0].fixes[0].choice);
  expect(part('Reasoning').leftOut.text).toContain('redacted secret');
  await send();
  await answer;
  expect(all.upstream.received[0].json.messages[1].content).toEqual([said]);
});

test('the title in the log quotes the first question as it was sent', async () => {
  const all = await captureWith({ hold: 'every' });
  const answer = all.post(chatBody('Private words'));
  const { chat, part, choose, send } = await all.held();
  await choose({ kind: 'edit', target: part('Private').key, text: 'Public' });
  await send();
  await answer.then(all.logged);
  expect([chat.chat.title, readFileSync(chat.chat.file, 'utf8').includes('Private')]).toEqual(['node: Public', false]);
});

test.each([
  ['ollama', 'wire'],
  ['EMPTY', 'wire'],
  ['sk-no-key-required', 'wire'],
  ['hunter2', 'masked'],
])('the log of a request that has the key %s in its text is %s', async (key, fidelity) => {
  const all = await captureWith();
  await all.post(chatBody(`I use ${key} here`), { headers: { authorization: `Bearer ${key}` } }).then(all.logged);
  expect(all.capture.chats[0].chat.transcript.allRounds[0].fidelity).toBe(fidelity);
});

test('an edit in one task of an agent that names no session does not reach another', async () => {
  const all = await captureWith({ hold: 'every' });
  const task = (question) => ({
    ...chatBody(),
    messages: [{ role: 'system', content: 'You are Cline' }, ...chatBody('A file', 'Read.', question).messages],
  });
  const first = all.post(task('Fix it'));
  const { part, choose, send } = await all.held();
  await choose({
    kind: 'edit',
    target: part('A file').key,
    text: 'A note',
  });
  await send();
  await first;
  all.settings.hold = 'never';
  await all.post(task('Explain it'));
  expect(all.upstream.received[1].json).toEqual(task('Explain it'));
});

test('a chat that is deleted while it is held leaves none of its edits on the disk', async () => {
  const all = await captureWith({ hold: 'every' });
  const answer = all.post(chatBody('Hi'));
  const { chat, part, choose, refuse } = await all.held();
  await choose({ kind: 'edit', target: part('Hi').key, text: 'Hello' });
  refuse();
  all.capture.forget(chat.chat.file);
  await Promise.all([deleteChat(chat.chat.file), answer.then(all.logged)]);
  expect(readdirSync(path.dirname(chat.chat.file))).toEqual([]);
});

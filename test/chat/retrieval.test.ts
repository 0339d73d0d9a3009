import { describe, expect, test } from 'vitest';
import { questionsByFoundKey } from '../../src/chat/prompt/conversation';
import { approvedIndexing } from '../../src/chat/side/remote-embedding';
import { Chat } from '../../src/rounds/chat';
import { chatView } from '../../src/views/chat/chat-view';
import { liveNotices } from '../../src/views/chat/notices';
import { ownSubject } from '../../src/views/chat/own-subject';
import { inspectorView } from '../../src/views/inspector/inspector-view';
import { chatWith } from '../support/session';

const section = (title, words) => `# ${title}\n\n${words}\n`;
const files = {
  'refunds.md': section('Refunds', 'A refund takes five days.') + section('Postage', 'Parcels go by train.'),
  'staff.md': section('Staff', `Holidays last many days. ${'Other words. '.repeat(20)}`),
};
const done = { text: 'Done.' };
const question = 'How many days does a refund take?';
const typed = (chat, text) =>
  chat.settled(() => chat.session.composer.setDraft({ ...chat.session.composer.draft, text }));
const lastMessage = ({ body }) => JSON.parse(body).messages.at(-1).content;
const documents = ({ prompt }) =>
  prompt.filter(({ layer }) => layer === 'documents').map(({ label, leftOut }) => [label, leftOut?.text]);

test('the passage that fits stands before the question, and one that missed is taken in by its switch', async () => {
  const chat = await chatWith({ files });
  const live = await typed(chat, question);
  expect(lastMessage(live.request)).toBe(
    `File refunds.md:1-3:\n\`\`\`\n# Refunds\n\nA refund takes five days.\n\`\`\`\n\n${question}`,
  );
  expect(chat.part('refunds.md:1-3').match).toMatchObject({ score: 1, matched: ['days', 'refund', 'take'] });
  const missed = chat.part('staff.md');
  expect([missed.leftOut.text, live.spared.get(missed.key) > 40]).toEqual([
    'it matches 2 of the question’s 4 words',
    true,
  ]);
  const throwing = (target, on) => chat.settled(() => chat.session.choose({ kind: 'switch', target, on }));
  expect((await throwing('layer:documents', true)).request.body).toBe(live.request.body);
  expect((await throwing(missed.key, true)).request.body).toContain('Holidays');
  expect((await throwing(chat.part('refunds.md:1-3').key, false)).request.body).not.toContain('five days');
});

test.each(['hi', 'Thanks, please go ahead', 'Any other details?', 'What is the capital of France?'])(
  '“%s” gets no passage',
  async (text) => {
    expect(lastMessage((await typed(await chatWith({ files }), text)).request)).toBe(text);
  },
);

test('the budget and the chat’s switch are obeyed', async () => {
  const chat = await chatWith({ files: { ...files, '.context-inspector/config.json': '{"retrievalTokens": 10}' } });
  expect(documents(await typed(chat, question))[0]).toEqual([
    'refunds.md:1-3',
    'it would pass the budget of 10 tokens',
  ]);
  expect(
    documents(await chat.settled(() => chat.session.choose({ kind: 'switch', target: 'retrieval', on: false }))),
  ).toEqual([]);
});

test('nothing attached or retrieved before is sent twice, and history only grows, also after reopening', async () => {
  const chat = await chatWith({ files, hold: 'never', script: [done, done, done] });
  await chat.ask(question);
  await chat.ask('And the refund days again?');
  await chat.ask('How long do holidays last?', 'staff.md');
  const [first, , last] = chat.server.received;
  expect([last.body.match(/five days/g).length, last.body.match(/Holidays last many/g).length]).toEqual([1, 1]);
  expect(last.json.messages.slice(0, 2)).toEqual(first.json.messages);
  expect((await (await chat.reopen()).next.workspaceChanged()).request.body).toBe((await chat.settled()).request.body);
});

test('the model has the same search, and a citation of what it never saw is marked', async () => {
  const text = 'See refunds.md:3, refunds.md:1–5, staff.md:2, staff.md and gone.md:1-2.';
  const chat = await chatWith({
    files,
    hold: 'never',
    script: [{ calls: [['search_workspace', { query: 'five' }]] }, { text }, { text }],
  });
  await chat.ask('Go');
  expect(chat.results()[0]).toContain('File refunds.md:1-3:');
  expect(chatView(chat.session).turns.at(-1).unsent).toEqual(['refunds.md:1–5', 'staff.md:2', 'gone.md:1-2']);
  await chat.session.choose({ kind: 'switch', target: 'grounding', on: true });
  await chat.ask('Go');
  expect(chat.server.received.at(-1).json.messages[0].content).toContain('say "I do not know"');
  expect(chatView(chat.session).turns.at(-1).unsent).toContain('staff.md');
});

test('a workspace past the limit is told what was not indexed and how to narrow it', async () => {
  const chat = await chatWith({ files, mostFiles: 1 });
  await typed(chat, question);
  expect(liveNotices(chat.session)[0].message).toMatch(/staff\.md and all after it.*"exclude"/);
});

test('a model that cannot be loaded leaves word search working, and says so', async () => {
  const chat = await chatWith({ files, meaning: { kind: 'local', folder: 'nowhere' } });
  expect((await typed(chat, question)).request.body).toContain('five days');
  expect(liveNotices(chat.session)[0].message).toContain(
    'by words alone, as search by meaning failed: nowhere does not hold',
  );
});

describe('an embeddings endpoint', () => {
  const vectors = (...each) => ({
    status: 200,
    body: { data: each.map((embedding, index) => ({ index, embedding })) },
  });
  async function withEndpoint(script, more) {
    const chat = await chatWith({ files, script, ...more });
    chat.preferences.meaning = { kind: 'endpoint', baseUrl: chat.server.baseUrl, model: 'embedder' };
    return chat;
  }
  async function sideHeld(chat) {
    await expect.poll(() => chat.session.side.hold).toBeDefined();
    return inspectorView(ownSubject(chat.session));
  }

  test('gets nothing while the user types, and then only what was held, shown and logged', async () => {
    const secret = `token ghp_${'a1B2'.repeat(9)}`;
    const chat = await withEndpoint([vectors([1, 0], [0, 1]), vectors([-1, 0]), vectors([0.1, 1])], {
      files: { ...files, 'x.js': secret },
    });
    const { session, server } = chat;
    const { retriever } = session.environment;
    await typed(chat, 'Shipping method?');
    const waiting = await retriever.unembedded(retriever.meaning);
    const approved = approvedIndexing(session, retriever.meaning, waiting, new Chat(`${chat.file}.run`));
    const run = (await sideHeld(chat)).view;
    expect([run.files, server.received]).toEqual([['refunds.md', 'staff.md', 'x.js'], []]);
    await session.runner.send(run.decision.approval);
    const { signal } = new AbortController();
    expect(
      await retriever.embedFiles(retriever.meaning, waiting, signal, () => undefined, (await approved)(signal)),
    ).toEqual([chat.workspace.at('x.js')]);

    void session.runner.submit();
    const { view, shown } = await sideHeld(chat);
    expect([server.received.length, chat.log()]).toEqual([2, '']);
    await session.runner.send(view.decision.approval);
    expect(documents(await chat.held(3))[0]).toEqual(['refunds.md:4-6', undefined]);
    expect([server.received[2].url, server.received[2].body]).toEqual(['/v1/embeddings', shown.request.body]);
    expect(chat.log()).toContain(shown.request.digest);
  });

  test('can be declined for words alone, and Stop gives the message back', async () => {
    const chat = await withEndpoint([]);
    void chat.ask(question);
    await sideHeld(chat);
    await chat.session.runner.stop();
    expect(chat.session.composer.draft.text).toBe(question);
    void chat.session.runner.submit();
    await sideHeld(chat);
    chat.session.side.cancel();
    expect((await chat.held(0)).request.body).toContain('five days');
  });
});

test.each([
  ['Explain lib/staff.md.', 'lib/staff.md:1'],
  ['What does this project do?', 'README.md:1'],
])('“%s” gets the file that it names', async (text, label) => {
  const chat = await chatWith({
    files: { 'README.md': 'A zoo.', 'lib/staff.md': 'Keepers.', 'index.md': 'See lib/staff.md, lib/staff.md' },
  });
  expect(documents(await typed(chat, text))[0]).toEqual([label, undefined]);
});

test('what the user edited out of a result does not come back as a passage', async () => {
  const chat = await chatWith({
    files,
    hold: 'never',
    script: [{ calls: [['read_file', { path: 'refunds.md' }]] }, done],
  });
  await chat.ask('Go');
  await chat.settled();
  await chat.session.choose({ kind: 'edit', target: chat.part('read_file', 'toolResults').key, text: 'Private.' });
  expect((await typed(chat, question)).request.body).not.toContain('five days');
});

test('a note and a passage keep their keys, and so their switches, through Stop and a later question', async () => {
  const chat = await chatWith({
    files: {
      'refunds.md': '# Refunds\n\nRefunds take nine days.',
      '.context-inspector/memory.md': '# Pinned\n- Ada approves refunds',
    },
    script: [{ text: 'One.' }, { text: 'Two.' }],
  });
  void chat.ask('How long do refunds take?');
  await chat.held(0);
  for (const label of ['refunds.md', 'Ada approves'])
    await chat.session.choose({ kind: 'switch', target: chat.part(label).key, on: false });
  await chat.session.runner.stop();
  chat.preferences.hold = 'never';
  await chat.session.runner.submit();
  await chat.ask('Do refunds take long?');
  expect(chat.server.received.map(({ body }) => /nine days|Ada/.test(body))).toEqual([false, false]);
  const keys = (await chat.settled()).prompt.map(({ key }) => key);
  expect(keys).toEqual([...new Set(keys)]);
});

test('a passage that is taken in for the draft never enters an earlier question that it also missed', async () => {
  const chat = await chatWith({ files, hold: 'never', script: [done] });
  await chat.ask(question);
  await typed(chat, `Once more: ${question}`);
  await chat.session.choose({ kind: 'switch', target: chat.part('staff.md').key, on: true });
  expect(lastMessage((await chat.settled()).request)).toContain('Holidays');
  expect((await typed(chat, 'hi')).request.body).not.toContain('Holidays');
});

test('a dropped question that Regenerate opens again has its passage back', async () => {
  const chat = await chatWith({ files, hold: 'never', script: [done, done] });
  await chat.ask(question);
  const { prompt, transcript } = await chat.settled();
  const last = transcript.turns.at(-1).id;
  const removed = prompt.filter(({ from, leftOut }) => from && !leftOut).map(({ key }) => key);
  const questions = Object.fromEntries(questionsByFoundKey(transcript.turns));
  const dropped = { way: 'drop', anchor: last, after: last, removed, questions, cleared: [], kept: [] };
  await chat.session.choose({ kind: 'compact', id: 'c', ...dropped });
  await chat.session.runner.regenerate();
  expect(lastMessage(chat.server.received[1])).toBe(lastMessage(chat.server.received[0]));
});

test('a passage that was taken in and then switched off stays out of a later question that it fits', async () => {
  const chat = await chatWith({ files, hold: 'never', script: [done] });
  await typed(chat, question);
  const target = chat.part('staff.md').key;
  await chat.session.choose({ kind: 'switch', target, on: true });
  await chat.session.runner.submit();
  await chat.session.choose({ kind: 'switch', target, on: false });
  expect((await typed(chat, 'How long do holidays last?')).request.body).not.toContain('Other words');
  expect(chat.part('staff.md').leftOut).toEqual({ kind: 'spare', text: 'you switched it off before' });
});

test('a passage that gave way in one question is sent with the question that is written in its place', async () => {
  const chat = await chatWith({ files, hold: 'never', script: [done, done] });
  await chat.ask('Hello');
  const { inspection } = await typed(chat, question);
  chat.session.compactor.open();
  chat.session.compactor.change({ budget: (inspection.expected ?? inspection.tokens) - 5 });
  await chat.session.compactor.accept(await chat.session.compactor.proposal('drop'));
  await chat.session.runner.submit();
  expect(chat.server.received[1].body).not.toContain('five days');
  chat.session.composer.rewrite(chat.session.chat.transcript.turns[2].id);
  expect((await chat.settled()).request.body).toContain('five days');
});

import { expect, test } from 'vitest';
import { factsMissing } from '../../../src/inspection/facts';
import { chatView } from '../../../src/views/chat/chat-view';
import { liveNotices } from '../../../src/views/chat/notices';
import { ownSubject } from '../../../src/views/chat/own-subject';
import { reviewView } from '../../../src/views/chat/review-view';
import { inspectorView } from '../../../src/views/inspector/inspector-view';
import { rhymesChat } from '../../support/rhymes';
import { chatWith } from '../../support/session';

const methodOf = async ({ session }, method) => (await reviewView(session)).methods.find(({ id }) => id === method);
const marks = ({ session }) => chatView(session).turns.flatMap((turn) => turn.marks);
const accepted = (chat, method) =>
  chat.settled(async () => chat.session.compactor.accept(await chat.session.compactor.proposal(method)));

async function summarised(chat, step, steer = '') {
  chat.server.script.push(step);
  const written = chat.session.compactor.summarise(steer);
  await expect.poll(() => chat.session.side.hold).toBeDefined();
  const { shown } = await inspectorView(ownSubject(chat.session));
  await chat.session.runner.sendHeld();
  await written;
  expect(chat.server.received.at(-1).body).toBe(shown.request.body);
  return reviewView(chat.session);
}

test('passing the budget holds the request, and a lost name is restored with its sentence', async () => {
  const chat = await rhymesChat();
  const before = await chat.held(6);
  const [lily] = (await methodOf(chat, 'drop')).lost;
  expect(lily).toEqual({ kind: 'name', text: 'Lily', sentence: 'Lily loves the rhyme about the cat and the fiddle.' });
  chat.session.compactor.change({ kept: [lily.sentence] });
  expect((await methodOf(chat, 'drop')).lost.map(({ text }) => text)).not.toContain('Lily');
  const after = await accepted(chat, 'drop');
  expect([
    after.inspection.tokens <= 480,
    after.request.body.includes('Lily'),
    after.request.body.includes('diddle'),
  ]).toEqual([true, true, false]);
  expect((await chat.settled(() => chat.session.undo(marks(chat)[0].choice))).request.body).toBe(before.request.body);
});

test.each([
  [{ status: 400, body: { error: { message: 'No.' } } }, 'The server said'],
  [{ text: ' ' }, 'is empty'],
  [{ text: 'long '.repeat(900) }, 'would replace only'],
  [{ text: 'Cut', length: true }, 'ended early'],
])('a bad summary leaves the chat unchanged after one try, and says so', async (step, problem) => {
  const chat = await rhymesChat();
  const before = await chat.held(6);
  expect(await summarised(chat, step)).toMatchObject({
    summary: undefined,
    problem: expect.stringMatching(`${problem}.*unchanged`),
  });
  expect([
    chat.server.received.length,
    await chat.session.compactor.proposal('summarise'),
    (await chat.settled()).request.body,
  ]).toEqual([7, undefined, before.request.body]);
});

test('a summary is steered, edited, used, and still there after reopening', async () => {
  const chat = await rhymesChat();
  await chat.held(6);
  await summarised(chat, { text: 'Rhymes were sung.' }, 'Keep the names');
  expect(chat.server.received.at(-1).body).toContain('The user adds: Keep the names');
  const { compactor } = chat.session;
  compactor.change({ summary: { ...compactor.review.summary, text: 'Lily: the cat.' } });
  const { request } = await accepted(chat, 'summarise');
  expect(request.body).toContain('A summary of earlier turns:\\nLily: the cat.');
  chat.server.script.push({ text: 'Lily.' });
  await chat.session.runner.sendHeld();
  await chat.ended;
  expect((await (await chat.reopen()).next.workspaceChanged()).request.body).toBe((await chat.settled()).request.body);
});

test.each(['drop', 'retrieve', 'summarise'])(
  'set as automatic, %s fits the request and leaves a mark',
  async (autoCompact) => {
    const chat = await rhymesChat({ autoCompact });
    chat.server.script.push({ text: 'Lily loves the cat.' }, { text: 'Lily.' });
    await chat.ended;
    expect(marks(chat)).toMatchObject([{ text: expect.stringMatching(/automatically: \d+ → [1-4]\d\d tokens/) }]);
    expect(chat.server.received.at(-1).body.includes('Lily')).toBe(autoCompact !== 'drop');
    expect((await inspectorView(ownSubject(chat.session))).view.rounds[6].compactions).toEqual([autoCompact]);
  },
);

test('a later question brings back its own exchange, and shows the score of each', async () => {
  const chat = await rhymesChat({ autoCompact: 'retrieve' });
  chat.server.script.push({ text: 'Lily.' });
  await chat.ended;
  const { prompt } = await chat.settled(() =>
    chat.session.composer.setDraft({ ...chat.session.composer.draft, text: 'Who wants the egg on a wall?' }),
  );
  const own = prompt.filter(({ key, recalls }) => recalls && key.startsWith(chat.session.composer.draft.id));
  expect(own.filter(({ leftOut }) => !leftOut).map(({ content }) => content.text)).toEqual([
    expect.stringContaining('User: Oscar'),
  ]);
  expect(own.length).toBe(new Set(prompt.filter(({ compacted }) => compacted).map(({ from }) => from.exchange)).size);
});

test('pinned parts that alone pass the budget are named', async () => {
  const chat = await rhymesChat({ workingLimit: 100 });
  await chat.held(6);
  const { turns } = chat.session.chat.transcript;
  for (const turn of [turns[1], turns[3]]) await chat.session.choose({ kind: 'pin', target: turn.id, on: true });
  await chat.settled();
  expect(liveNotices(chat.session)[0].message).toMatch(/pinned parts alone take \d+ tokens of 100: Hey diddle.*Humpty/);
});

test('passages give way before an attachment, and old results can be cleared', async () => {
  const words = (word) => `${word} lives here. `.repeat(40);
  const script = [{ calls: [['read_file', { path: 'c.md' }]] }, { text: 'A.' }];
  const chat = await chatWith({
    files: { 'a.md': words('Okapi'), 'b.md': words('Zebra'), 'c.md': words('Gnu') },
    hold: 'never',
    script,
  });
  await chat.ask('Go', 'a.md');
  const live = await chat.settled(() =>
    chat.session.composer.setDraft({ ...chat.session.composer.draft, text: 'Zebra?' }),
  );
  chat.session.compactor.open();
  chat.session.compactor.change({ budget: (live.inspection.expected ?? live.inspection.tokens) - 50 });
  expect((await methodOf(chat, 'drop')).gone.map(({ label }) => label)).toEqual(['b.md:1']);
  const { body } = (await accepted(chat, 'clear')).request;
  expect(['Okapi', 'Gnu', 'was cleared'].map((word) => body.includes(word))).toEqual([true, false, true]);
});

test.each([
  ['prompt is too long: 2,400 tokens > 2000 maximum', 'counted 2,400 tokens, and takes 2,000'],
  [
    "This model's maximum context length is 2000 tokens. However, your messages resulted in 2400 tokens.",
    'counted 2,400 tokens, and takes 2,000',
  ],
  ['request (2400 tokens) exceeds the available context size (2000 tokens)', 'counted 2,400 tokens, and takes 2,000'],
  ['Your input exceeds the context window of this model.', 'as too long.'],
])('“%s” opens the review with the provider’s figures', async (message, said) => {
  const chat = await chatWith({ hold: 'never', script: [{ status: 400, body: { error: { message } } }] });
  await chat.ask('Go');
  const { inspection } = await chat.settled();
  expect([chat.session.compactor.review.budget < inspection.tokens, liveNotices(chat.session)[0].message]).toEqual([
    true,
    expect.stringContaining(said),
  ]);
});

test('paths, names, numbers and error texts are compared, and ordinary words are not', async () => {
  const text =
    'Thanks. Checking src/a.ts with parseArgs on port 8,123 gave\nTypeError: x is not a function\n12\tAsk Émile about Berlin, e.g. today.';
  const missing = await factsMissing([text], ['port 8123 in berlin']);
  expect(missing.map(({ kind, text }) => `${kind} ${text}`)).toEqual([
    'path src/a.ts',
    'name parseArgs',
    'error TypeError: x is not a function',
    'name Émile',
  ]);
});

test('versions, dotfiles, folders, single digits, titled names and quoted errors are facts too', async () => {
  const text =
    'Understood. Dr. Fleming put v2.7.1 in /usr/local/bin and .gitignore, tried 3 times, and it failed with "socket hung up". See a.ts and lib/b.ts.';
  const missing = await factsMissing([text], ['data.ts src/lib/b.ts:12.']);
  expect(missing.map(({ text }) => text)).toEqual([
    'Fleming',
    'v2.7.1',
    '/usr/local/bin',
    '.gitignore',
    '3',
    'socket hung up',
    'a.ts',
  ]);
});

test.each([
  ['drop', false, 'dropped'],
  ['summarise', true, 'out of use'],
])('after %s, regenerating a turn that it covers leaves a request that can be sent', async (method, whole, mark) => {
  const chat = await rhymesChat();
  await chat.held(6);
  chat.session.compactor.change({ budget: 150 });
  if (method === 'summarise') await summarised(chat, { text: 'Rhymes.' });
  await accepted(chat, method);
  await chat.session.runner.stop();
  Object.assign(chat.preferences, { workingLimit: undefined });
  chat.server.script.push({ text: 'Again.' });
  await chat.session.runner.regenerate();
  const { body } = chat.server.received.at(-1);
  expect([body.includes('Lily'), body.includes('Finn'), marks(chat)[0].text]).toEqual([
    whole,
    true,
    expect.stringContaining(mark),
  ]);
});

test('an automatic summary’s mark names what it made up', async () => {
  const chat = await rhymesChat({ autoCompact: 'summarise' });
  chat.server.script.push({ text: 'Lily and Gertrude love the cat.' }, { text: 'Lily.' });
  await chat.ended;
  expect(marks(chat)[0].text).toMatch(/Not in the original: Gertrude$/);
});

test('a summary that was left unaccepted does not keep an automatic one from fitting the request', async () => {
  const chat = await rhymesChat();
  await chat.held(6);
  const { compactor, runner } = chat.session;
  compactor.change({ budget: 700 });
  await summarised(chat, { text: 'Too little.' });
  compactor.close();
  await runner.stop();
  Object.assign(chat.preferences, { autoCompact: 'summarise', workingLimit: 400 });
  chat.server.script.push({ text: 'Lily loves the cat.' }, { text: 'Lily.' });
  await runner.submit();
  expect(chat.server.received.at(-1).body).toContain('Lily loves the cat.');
});

import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { emptyDraft, withAttachments } from '../../src/chat/draft';
import { formatIds } from '../../src/formats/formats';
import { approvalOf } from '../../src/request/request';
import { roundsOf } from '../../src/rounds/transcript';
import { chatView } from '../../src/views/chat/chat-view';
import { liveNotices } from '../../src/views/chat/notices';
import { chatWith, key } from '../support/session';
import { writeFiles } from '../support/write-files';

const sum = { calls: [['calculate', { expression: '1+1' }]] };
const answer = { text: 'Done.' };

describe.each(formatIds)('%s', (format) => {
  test('shown is sent: the server, the hold and the log have the same bytes in every round', async () => {
    const files = { 'a.txt': 'café <|endoftext|> <script> \u2028 😀' };
    const chat = await chatWith({
      format,
      files,
      script: [sum, { calls: [['read_file', { path: 'a.txt' }]] }, answer],
    });
    const ended = chat.ask('Why "this"?', 'a.txt');
    const shown = [];
    for (const sent of [0, 1, 2]) {
      shown.push((await chat.held(sent)).request.body);
      chat.session.runner.sendHeld();
    }
    await ended;
    const { chat: reopened } = await chat.reopen();
    expect(chat.server.received.map(({ body }) => body)).toEqual(shown);
    expect(roundsOf(reopened.transcript).map(({ request }) => reopened.requestOf(request).body)).toEqual(shown);
    expect(shown[0]).toContain('café <|endoftext|> <script>');
    expect(chat.log()).not.toContain(key);
  });

  test('Stop at the first hold sends nothing, writes nothing and gives the draft back', async () => {
    const chat = await chatWith({ format, files: { 'a.txt': 'a' }, script: [answer] });
    void chat.ask('Hello', 'a.txt');
    await chat.held(0);
    await chat.session.runner.stop();
    expect([chat.server.received, chat.log(), chat.session.chat.transcript.turns]).toEqual([[], '', []]);
    expect(chat.session.composer.draft).toMatchObject({ text: 'Hello', attachments: [{ kind: 'file' }] });
  });
});

test('an approval of the request before a change does not send the one after it', async () => {
  const chat = await chatWith({ script: [answer] });
  void chat.ask('Hello');
  await chat.held(0);
  const before = chat.approval();
  void chat.session.choose({ kind: 'switch', target: 'layer:tools', on: false });
  await chat.session.runner.send(before);
  const after = await chat.settled();
  expect([chat.session.runner.phase.kind, liveNotices(chat.session)[0].message]).toEqual([
    'held',
    expect.stringContaining('not sent'),
  ]);
  chat.session.runner.send(chat.approval());
  await expect.poll(() => chat.server.received.map(({ body }) => body)).toEqual([after.request.body]);
  expect(chat.server.received[0].json.tools).toBeUndefined();
});

test('sending a draft from the inspector goes at once, unless the request is no longer the one that was seen', async () => {
  const chat = await chatWith({ files: { 'AGENTS.md': 'One.' }, script: [answer] });
  const seen = await chat.settled(() =>
    chat.session.composer.setDraft({ ...chat.session.composer.draft, text: 'Hello' }),
  );
  writeFileSync(chat.workspace.at('AGENTS.md'), 'Two.');
  chat.session.runner.send(approvalOf(seen.request));
  await chat.held(0);
  await chat.session.runner.stop();
  const current = await chat.settled();
  chat.session.runner.send(approvalOf(current.request));
  await expect.poll(() => chat.server.received.map(({ body }) => body)).toEqual([current.request.body]);
});

test.each([
  ['first', 1],
  ['never', 0],
])('holding %s waits %i times in three rounds', async (hold, waits) => {
  const chat = await chatWith({ hold, script: [sum, sum, answer] });
  const ended = chat.ask('Hello');
  if (waits) {
    await chat.held(0);
    chat.session.runner.sendHeld();
  }
  await ended;
  expect(chat.server.received).toHaveLength(3);
});

test('Run to the end still asks at the round limit, and lasts for one question only', async () => {
  const chat = await chatWith({ roundLimit: 2, script: [sum, sum, sum, answer, answer] });
  const ended = chat.ask('Hello');
  await chat.held(0);
  chat.session.runner.sendHeld(true);
  await chat.held(2);
  expect(liveNotices(chat.session)[0].message).toContain('2 rounds without answering');
  chat.session.runner.sendHeld();
  await ended;
  void chat.ask('Again');
  await chat.held(4);
});

test.each([
  ['a prompt that cannot fit', { model: { window: 1000, maxOutputTokens: 900 } }, /exceed the window of 1,000/],
  [
    'a broken configuration',
    { files: { '.context-inspector/config.json': '{\n"exclude": [' } },
    /config.json cannot be used.*line 2/,
  ],
  ['a model that cannot be used', { modelProblem: 'No such model.' }, /No such model/],
  ['an untrusted workspace', { trusted: false }, /not trusted/],
])('%s is held even when nothing is, and cannot be sent', async (_, { trusted = true, ...options }, message) => {
  const chat = await chatWith({ hold: 'never', script: [answer], ...options });
  chat.workspace.trusted = trusted;
  void chat.ask('Hello');
  expect((await chat.held(0)).inspection.tokens).toBeGreaterThan(0);
  expect([...chatView(chat.session).findings, ...liveNotices(chat.session)][0].message).toMatch(message);
  chat.session.runner.sendHeld();
  await chat.settled();
  expect([chat.session.runner.phase.kind, chat.server.received]).toEqual(['held', []]);
});

test('removing an obstacle does not send the request', async () => {
  const chat = await chatWith({ hold: 'never', model: { window: 250 }, script: [answer] });
  void chat.ask('Hello');
  await chat.held(0);
  const fitting = await chat.settled(() => chat.session.choose({ kind: 'switch', target: 'layer:tools', on: false }));
  expect([fitting.obstacles, chat.session.runner.phase.kind, chat.server.received]).toEqual([[], 'held', []]);
});

test('a note joins the held request after the tool results, and comes back on Stop', async () => {
  const chat = await chatWith({ script: [sum, answer] });
  void chat.ask('Hello');
  await chat.held(0);
  chat.session.runner.sendHeld();
  await chat.held(1);
  const { request } = await chat.settled(() => chat.session.runner.addNote({ ...emptyDraft(), text: 'Be brief.' }));
  expect(JSON.parse(request.body).messages.slice(-2)).toMatchObject([
    { role: 'tool' },
    { role: 'user', content: 'Be brief.' },
  ]);
  await chat.session.runner.stop();
  expect(chat.session.composer.draft.text).toBe('Be brief.');
  expect(chat.log()).not.toContain('Be brief.');
});

test('a file that changes under a hold marks it stale, and only a rebuild takes the new text', async () => {
  const chat = await chatWith({ files: { 'a.txt': 'old text', 'AGENTS.md': 'old rule' } });
  void chat.ask('Hello', 'a.txt');
  const { request } = await chat.held(0);
  writeFileSync(chat.workspace.at('AGENTS.md'), 'new rule');
  chat.workspace.unsaved.set(chat.workspace.at('a.txt'), 'new text');
  const stale = await chat.session.next.workspaceChanged([chat.workspace.at('a.txt')]);
  expect(stale.request.body).toBe(request.body);
  expect(liveNotices(chat.session)).toMatchObject([
    { message: expect.stringContaining('AGENTS.md and 1 more'), fix: { action: 'refreshStale' } },
  ]);
  const rebuilt = await chat.settled(() => chat.session.next.refreshStale());
  expect(rebuilt.request.body).toMatch(/new rule.*new text/);
  expect([rebuilt.staleness.parts, chat.part('a.txt').notes]).toEqual([[], ['unsaved']]);

  await chat.session.runner.stop();
  chat.workspace.unsaved.set(chat.workspace.at('a.txt'), 'newest text');
  expect((await chat.settled()).request.body).toContain('newest text');
});

test('a tool result with a secret stays off the disk until it is approved, and can be edited out first', async () => {
  const secret = ['ghp', 'Zq3vT8nLw1xYc5RbK7mHs2DfJ9gPa4UeV6oN'].join('_');
  const chat = await chatWith({
    files: { 'a.txt': secret },
    script: [{ calls: [['read_file', { path: 'a.txt' }]] }, answer],
  });
  const ended = chat.ask('Hello');
  await chat.held(0);
  chat.session.runner.sendHeld();
  expect((await chat.held(1)).request.body).toContain(secret);
  expect(chat.log()).toContain('"type":"ran"');
  expect(chat.log()).not.toContain(secret);
  await chat.settled(() =>
    chat.session.choose({ kind: 'edit', target: chat.part('read_file', 'toolResults').key, text: 'redacted' }),
  );
  chat.session.runner.sendHeld();
  await ended;
  expect(chat.server.received[1].body + chat.log()).not.toContain(secret);
});

test('Send during a rebuild that changes nothing still sends', async () => {
  const chat = await chatWith({ script: [answer] });
  const ended = chat.ask('Hello');
  await chat.held(0);
  void chat.session.next.workspaceChanged();
  await chat.session.runner.send(chat.approval());
  await ended;
  expect(chat.server.received).toHaveLength(1);
});

test('a held folder goes stale when a file is added to it, or one that was left out is mended', async () => {
  const chat = await chatWith({ files: { 'd/a.txt': Buffer.from([0xe9]) } });
  chat.session.composer.setDraft(
    withAttachments(chat.session.composer.draft, [{ kind: 'folder', file: chat.workspace.at('d') }]),
  );
  void chat.ask('Hello');
  await chat.held(0);
  writeFiles(chat.workspace.root, { 'd/a.txt': 'mended', 'd/b.txt': 'added' });
  expect((await chat.session.next.workspaceChanged([chat.workspace.at('d/b.txt')])).staleness.parts).toHaveLength(2);
  expect((await chat.settled(() => chat.session.next.refreshStale())).request.body).toMatch(/mended.*added/);
});

test('an edit of a held message comes back in the draft, and does not outlive it', async () => {
  const chat = await chatWith();
  void chat.ask('first');
  await chat.held(0);
  await chat.session.choose({ kind: 'edit', target: chat.part('first').key, text: 'edited' });
  await chat.session.runner.stop();
  expect(chat.session.composer.draft.text).toBe('edited');
  void chat.ask('quite new');
  expect(JSON.parse((await chat.held(0)).request.body).messages.at(-1).content).toBe('quite new');
});

test('the chat marks a message that the model reads in an edited version', async () => {
  const chat = await chatWith({ hold: 'never', script: [answer] });
  await chat.ask('first');
  await chat.settled();
  const isMarked = () => chatView(chat.session).turns[0].edited;
  expect(isMarked()).toBe(false);
  await chat.settled(() => chat.session.choose({ kind: 'edit', target: chat.part('first').key, text: 'other' }));
  expect(isMarked()).toBe(true);
});

test.each([
  ['switched off', { kind: 'switch', on: false }, ['read_file', { path: 'a.md' }], true],
  ['edited away', { kind: 'edit', text: 'A public line of text' }, ['search_text', { query: 'line' }], true],
  ['switched off', { kind: 'switch', on: false }, ['read_file', { path: 'b.md' }], false],
])('text that was %s holds the round in which a tool brings it back: case %#', async (_, choice, call, isHeld) => {
  const files = { 'a.md': 'A public line of text\nA private line of text', 'b.md': 'Something else' };
  const chat = await chatWith({ files, hold: 'first', script: [{ calls: [call] }, { text: 'Done.' }] });
  const ended = chat.ask('Hello', 'a.md');
  await chat.held(0);
  await chat.settled(() => chat.session.choose({ ...choice, target: chat.part('a.md').key }));
  await chat.session.runner.sendHeld();
  await (isHeld ? chat.held(1) : ended);
  expect(chat.session.next.hold?.concerns).toEqual(isHeld ? [{ kind: 'takenOutText', labels: ['a.md'] }] : undefined);
});

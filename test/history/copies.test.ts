import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Session } from '../../src/chat/session';
import { forkAt, importedFrom } from '../../src/rounds/copies';
import { markdownOf } from '../../src/views/export/markdown';
import { compare } from '../../src/views/inspector/comparison';
import { folderWith, workspaceWith } from '../support/files';
import { chatWith } from '../support/session';

const create = (path) => ({ calls: [['create_file', { path, text: 'x' }]] });
const newFile = () => `${folderWith()}/copy.jsonl`;

async function acted(...more) {
  const chat = await chatWith({
    files: { 'a.md': 'Alpha' },
    hold: 'never',
    toolMode: 'act',
    script: [create('one'), { text: 'Made.' }, ...more],
  });
  const ended = chat.ask('Make it', 'a.md');
  await chat.asked({ kind: 'allow', forChat: true });
  await ended;
  return chat;
}

test('a fork is held with the bytes of its round, asks before a tool acts, and compares with the original', async () => {
  const chat = await acted(create('two'));
  const { session, server } = chat;
  const [log, round] = [chat.log(), session.chat.transcript.allRounds[1]];
  const fork = new Session(await forkAt(session.chat, round.id, newFile()), session.environment, () => undefined);
  void fork.runner.resume({ forked: true });
  await expect.poll(() => fork.runner.phase.kind).toBe('held');
  expect(fork.live.request.body).toBe(server.received[1].body);
  await fork.choose({ kind: 'edit', target: fork.live.prompt.find(({ label }) => label === 'a.md').key, text: 'Beta' });
  await fork.next.settled();
  await fork.runner.sendHeld();
  await expect.poll(() => fork.gate.question?.subject).toBe('two');
  await fork.runner.stop();
  expect(chat.log()).toBe(log);

  const { view, texts } = await compare(
    { open: session, round },
    { open: fork, round: fork.chat.transcript.allRounds[1] },
  );
  const { changes, sides } = view.comparison;
  expect([
    changes.filter(({ kind }) => kind !== 'recounted').map(({ label, kind }) => `${label} ${kind}`),
    sides[0].request.reply.cost > 0,
  ]).toEqual([['a.md edited'], true]);
  expect(texts(changes[0].key)).toEqual([expect.stringContaining('Alpha'), 'Beta']);
});

test('the same text in two unrelated chats is no change', async () => {
  const sides = await Promise.all([acted(), acted()]);
  const [a, b] = sides.map(({ session }) => ({ open: session, round: session.chat.transcript.allRounds[1] }));
  expect((await compare(a, b)).view.comparison.changes).toEqual([]);
});

test('an imported chat runs nothing, reads nothing outside, and goes to the user’s own endpoint', async () => {
  const theirs = await acted({ calls: [['run_command', { command: 'echo hi' }]] });
  void theirs.ask('More');
  await theirs.asked();
  const mine = await chatWith({
    hold: 'never',
    toolMode: 'act',
    alwaysAllow: ['command:echo hi'],
    script: [{ text: 'Hello.' }],
  });
  const chat = await importedFrom(theirs.session.chat, workspaceWith(), newFile());
  const session = new Session(chat, mine.session.environment, () => undefined);
  await session.runner.resume();
  expect([theirs.server.received.length, mine.server.received[0].json.messages.at(-1).content]).toEqual([
    3,
    expect.stringContaining('was not run'),
  ]);
  const { allowed, turns } = chat.transcript;
  expect([allowed.size, turns[0].attachments, turns[0].documents[0].source, turns[1].results.get(0).change]).toEqual([
    0,
    [],
    undefined,
    undefined,
  ]);
  expect(readFileSync(chat.file, 'utf8')).toContain('Alpha');
});

test('a Markdown transcript has the notes, and no text can break out of it', async () => {
  const chat = await chatWith({ hold: 'never', script: [{ text: '```\n# Forged\n<img src=x>' }] });
  await chat.ask('<b>Hi</b>');
  const { chat: saved } = chat.session;
  await saved.record({ type: 'annotation', id: 'n', round: saved.transcript.allRounds[0].id, text: 'See ![x](y)' });
  expect(await markdownOf(chat.session)).toBe(
    '# \\<b\\>Hi\\</b\\>\n\n## You\n\n```text\n<b>Hi</b>\n```\n\n## Round 1\n\ngpt-4o, billed 100 input tokens\n\n> **Note:** See \\!\\[x\\](y)\n\n````markdown\n```\n# Forged\n<img src=x>\n````\n',
  );
});

test('a transcript holds no text that was edited away, in its title either', async () => {
  const chat = await chatWith({ script: [{ text: 'Hello.' }] });
  const ended = chat.ask('Private words');
  await chat.held(0);
  await chat.settled(() => chat.session.choose({ kind: 'edit', target: chat.part('Private').key, text: 'Public' }));
  await chat.session.runner.sendHeld();
  await ended;
  expect((await markdownOf(chat.session)).match(/Private|Public/g)).toEqual(['Public', 'Public']);
});

test('a fork knows that a write was undone after its round', async () => {
  const { session } = await acted();
  const [writing, answering] = session.chat.transcript.allRounds;
  await session.chat.record({ type: 'reverted', id: 'r', round: writing.id, call: 0 });
  const fork = new Session(await forkAt(session.chat, answering.id, newFile()), session.environment, () => undefined);
  expect((await fork.next.rebuild()).request.body).toContain('The user has since undone this change.');
});

import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { notesIn, withNewNote } from '../../../src/chat/prompt/question/memory-file';
import { proposeNotes } from '../../../src/chat/side/remember-chat';
import { liveNotices } from '../../../src/views/chat/notices';
import { chatWith } from '../../support/session';

const done = { text: 'Done.' };
const memory = '.context-inspector/memory.md';
const sentFor = async (session, text) => {
  session.composer.setDraft({ ...session.composer.draft, text });
  return JSON.parse((await session.next.workspaceChanged()).request.body).messages.at(-1).content;
};

test('a question gets the pinned notes and those that fit, each once in a chat, and a stray line is named', async () => {
  const files = {
    [memory]:
      '# Pinned\n- Be brief.\n\n# Notes\n* Deploys run\n  on Fridays.\n1. The logo is red.\n\nstray\n<!-- - hidden -->',
  };
  const chat = await chatWith({ files, hold: 'never', script: [done] });
  writeFileSync(chat.session.environment.personalMemory, '- I never deploy at night.');
  expect((await sentFor(chat.session, 'When do we deploy?')).split('\n\n').sort()).toEqual([
    'Remembered: Be brief.',
    'Remembered: Deploys run\non Fridays.',
    'Remembered: I never deploy at night.',
    'When do we deploy?',
  ]);
  expect(chat.part('Deploys').match.matched).toEqual(['deploy']);
  expect(liveNotices(chat.session)[0].message).toContain(`${memory}:9 is left out: it is not a list item`);
  await chat.session.runner.submit();
  expect(await sentFor(chat.session, 'Deploy now?')).toBe('Deploy now?');
});

test('a new note is one line and not pinned, wherever the file ends', () => {
  for (const text of ['', '## Pinned\n- a', '- a\n\n']) {
    expect(notesIn(withNewNote(text, 'b\n# Pinned\n- c')).notes.at(-1)).toMatchObject({
      text: 'b # Pinned - c',
      pinned: false,
    });
  }
});

test('a note is saved or removed only with approval, whatever is allowed always, and comes back in the next chat', async () => {
  const update = (input) => ({ calls: [['update_memory', input]] });
  const add = update({ add: 'The staging port is 8123.' });
  const script = [add, add, done, update({ remove: 'The staging port is 8123.' }), done];
  const chat = await chatWith({ hold: 'never', toolMode: 'act', alwaysAllow: ['write'], script });
  let ended = chat.ask('Go');
  await chat.asked({ kind: 'deny', reason: '' });
  expect(await sentFor(chat.newChat(), 'Which staging port?')).not.toContain('8123');
  expect(await chat.asked({ kind: 'allow', forChat: true })).toMatchObject({ subject: 'The staging port is 8123.' });
  await ended;
  expect(await sentFor(chat.newChat(), 'Which staging port?')).toContain('8123');
  ended = chat.ask('Go');
  await chat.asked({ kind: 'allow', forChat: false });
  await ended;
  expect(readFileSync(chat.workspace.at(memory), 'utf8')).not.toContain('8123');
});

test('notes from a whole chat are asked for in a held request that is no round', async () => {
  const chat = await chatWith({ hold: 'never', script: [done, { text: 'Here:\n\n- One.\n- Two.' }] });
  await chat.ask('We chose Postgres');
  const before = (await chat.settled()).request.body;
  const proposed = proposeNotes(chat.session);
  await expect.poll(() => chat.session.side.hold).toBeDefined();
  const { body } = chat.session.side.hold.offered.request;
  expect([chat.server.received.length, body]).toEqual([1, expect.stringContaining('User: We chose Postgres')]);
  await chat.session.runner.sendHeld();
  expect([await proposed, chat.server.received[1].body, (await chat.settled()).request.body]).toEqual([
    ['One.', 'Two.'],
    body,
    before,
  ]);
});

test.each([
  [
    '.context-inspector/prompts/review.md',
    'Review ${file}:\n${selection}\nFor: $ARGUMENTS',
    'Review a.ts:\n$& ${input}\nFor: speed',
  ],
  ['.github/prompts/Review.prompt.md', "---\nmode: 'ask'\n---\nReview for ${input:goal:what}.", 'Review for speed.'],
  ['.github/prompts/review.prompt.md', 'Review it.\n', 'Review it.\n\nspeed'],
  ['.github/prompts/review.md', '$1 in ${fileBasename}: ${input:a}/${input:b}', 'speed in a.ts: speed/'],
  ['other.md', 'Other.', '/review speed'],
])('with %s, “/review speed” is filled in', async (name, text, sent) => {
  const chat = await chatWith({ files: { [name]: text }, selection: { path: 'a.ts', text: '$& ${input}' } });
  expect(await sentFor(chat.session, '/review speed')).toBe(sent);
});

test('a saved prompt that needs a selection is not sent without one', async () => {
  const chat = await chatWith({ files: { '.github/prompts/a.md': '${selection}' }, hold: 'never' });
  void chat.ask('/a');
  await chat.held(0);
  expect(liveNotices(chat.session).map(({ message }) => message)).toContainEqual(
    expect.stringContaining('select some text'),
  );
});

test('notes stay apart and pinned under subheadings, indented lists and quoted comment marks', () => {
  const text = '## Pinned\n### Style\n- Use `<!--`\n\n## Notes\n  - A\n  - B\n    - detail';
  expect(notesIn(text).notes.map(({ text, pinned }) => [text, pinned])).toEqual([
    ['Use `<!--`', true],
    ['A', false],
    ['B\n- detail', false],
  ]);
});

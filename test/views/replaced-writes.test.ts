import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { undoWrite } from '../../src/chat/calls/undo-write';
import { chatView } from '../../src/views/chat/chat-view';
import { chatWith } from '../support/session';

const script = [
  {
    calls: [
      ['list_files', {}],
      ['create_file', { path: 'new.txt', text: 'x' }],
    ],
  },
  { text: 'Made.' },
  { text: 'No.' },
];

async function afterWrite() {
  const chat = await chatWith({ hold: 'never', toolMode: 'act', alwaysAllow: ['write'], script });
  await chat.ask('Make it');
  expect(chatView(chat.session).replacedWrites).toEqual([]);
  return chat;
}

test.each([
  ['Regenerate', 1, ({ runner }) => runner.regenerate()],
  [
    'Edit and resend',
    0,
    ({ chat, composer, runner }) => {
      composer.rewrite(chat.transcript.turns[0].id);
      return runner.submit();
    },
  ],
])('after %s and a reload, a write is still shown where it was made, and can be undone', async (_, next, replace) => {
  const chat = await afterWrite();
  await replace(chat.session);
  const session = await chat.reopen();
  const { turns, replacedWrites } = chatView(session);
  expect(replacedWrites).toMatchObject([
    { before: turns[next].id, calls: [{ label: expect.stringContaining('new.txt'), part: undefined }] },
  ]);
  const { round, call } = replacedWrites[0].calls[0].undo;
  await undoWrite(session, round, call);
  expect(existsSync(chat.workspace.at('new.txt'))).toBe(false);
  expect(chatView(session).replacedWrites[0].calls).toMatchObject([{ marks: ['undone'], undo: undefined }]);
});

test('while nothing has taken its place, a replaced write stands at the end', async () => {
  const { session } = await afterWrite();
  session.composer.rewrite(session.chat.transcript.turns[0].id);
  expect(chatView(session)).toMatchObject({ turns: [], replacedWrites: [{ before: undefined, calls: [{}] }] });
});

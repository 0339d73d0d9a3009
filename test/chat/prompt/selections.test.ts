import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { draftSchema, withAttachments } from '../../../src/chat/draft';
import { anchorOf, relocated } from '../../../src/chat/prompt/question/selection';
import { chatView } from '../../../src/views/chat/chat-view';
import { liveNotices } from '../../../src/views/chat/notices';
import { token } from '../../support/findings';
import { chatWith } from '../../support/session';

/** Each word is a line, and the selection stands in brackets. */
function parsed(marked) {
  const words = marked.split(' ');
  const edges = ['[', ']'].map((edge) => words.findIndex((word) => word.includes(edge)) + 1);
  return {
    lines: words.map((word) => word.replace(/[[\]]/g, '').replaceAll('_', ' ')),
    at: edges[0] ? edges : undefined,
  };
}

test.each([
  ['nothing changes', 'a b [c d] e', 'a b [c d] e'],
  ['lines are inserted above', 'a b [c d] e', 'x y a b [c d] e'],
  ['lines above are deleted', 'a b [c d] e', '[c d] e'],
  ['lines are inserted at both its edges', 'a b c [d] e f g', 'a b c x [d] y e f g'],
  ['it starts the file', '[a b] c', 'x [a b] c'],
  ['it ends the file', 'a [b c]', 'x a [b c] y'],
  ['it grows', 'a [b c d] e', 'x a [b c y z d] e'],
  ['it grows before a common last line', 'a } _ [f p q }] _ g r }', 'x a } _ [f p q if y } z }] _ g r }'],
  ['a function is deleted from between its likes', 'a } _ [f p q }] _ g r }', 'a } _ g r }'],
  ['it shrinks', 'a [b c d e f g h i] j', 'x a [b c i] j'],
  ['its first and last lines change', 'a [b c d] e', 'x a [y c z] e'],
  ['all of it is rewritten', 'a b [c d] e f', 'x a b [p q r] e f'],
  ['it is indented', 'a [b c] d', 'x a if [__b __c] end d'],
  ['it is moved', 'a b c [d] e f g h i', 'a b c e f g h [d] i'],
  ['a copy takes its place', 'a x y b [x y] c', 'p q r a x y b [x y] c'],
  ['it changes and a copy does not', 'a b x c d e f [x] g h', 'p a b x c d e f [y] g h'],
  ['all lines are alike', 'x x x x [x x] x x x x', 'x x x x [x x] x x x x'],
  ['it is a common line', 'a } b [}] c }', 'x } a } b [}] c }'],
  ['all after it is rewritten', 'a b [c d] e f g h', 'x a b [p q] r s t u'],
  ['it is deleted', 'a b [c d] e f', 'a b e f'],
  ['the file is replaced', 'a b c d [e f] g h i j', 'p q r s t u v'],
])('a selection is followed when %s', (_, before, after) => {
  const [was, now] = [parsed(before), parsed(after)];
  const anchor = anchorOf(was.at, (line) => was.lines[line - 1]);
  expect(relocated(was.at, anchor, now.lines)).toEqual(now.at);
});

const original = ['one', `key ${token}`, 'three', 'four', 'five'];
const moved = ['new', 'newer', ...original];
const sentAt = (lines, text = 'three\nfour') => `File a.txt:${lines}:\n\`\`\`\n${text}\n\`\`\``;
const selectionIn = ({ prompt }) => prompt.find(({ label }) => label.startsWith('a.txt'));
const staleNotices = ({ session }) => liveNotices(session).filter(({ fix }) => fix?.action === 'refreshStale');

async function withSelection(options) {
  const chat = await chatWith({ files: { 'a.txt': original.join('\n') }, script: [{ text: 'Done.' }], ...options });
  const { composer } = chat.session;
  const file = chat.workspace.at('a.txt');
  const lines = [3, 4];
  const anchor = anchorOf(lines, (line) => original[line - 1]);
  composer.setDraft(withAttachments({ ...composer.draft, text: 'Go' }, [{ kind: 'file', file, lines, anchor }]));
  await chat.settled();
  return { ...chat, rewrite: (text) => chat.settled(() => writeFileSync(file, text.join('\n'))) };
}

test('a draft’s selection follows its lines, also when the draft has been stored, and says when they are gone', async () => {
  const chat = await withSelection();
  const stored = JSON.stringify(chat.session.composer.draft);
  expect(stored).not.toMatch(/three|ghp_/);
  expect(selectionIn(await chat.rewrite(moved)).content.text).toBe(sentAt('5-6'));
  const reloaded = chat.newChat();
  reloaded.composer.setDraft(draftSchema.parse(JSON.parse(stored)));
  expect(selectionIn(await reloaded.next.settled()).content.text).toBe(sentAt('5-6'));
  expect(selectionIn(await chat.rewrite(original.toSpliced(2, 2))).leftOut.text).toBe(
    'the selected lines can no longer be found in the file',
  );
});

test.each([
  ['held', 'every', (chat) => chat.session.runner.submit() && chat.held(0)],
  ['sent', 'never', (chat) => chat.session.runner.submit()],
])('a %s selection is not stale for having moved, and Read again takes its own lines', async (_, hold, submit) => {
  const chat = await withSelection({ hold });
  await submit(chat);
  expect([selectionIn(await chat.rewrite(moved)).content.text, staleNotices(chat)]).toEqual([sentAt('3-4'), []]);
  await chat.rewrite(moved.with(5, 'FOUR'));
  expect(staleNotices(chat)).toHaveLength(1);
  const rebuilt = await chat.settled(() => chat.session.next.refreshStale());
  expect([selectionIn(rebuilt).content.text, staleNotices(chat)]).toEqual([sentAt('5-6', 'three\nFOUR'), []]);
});

test('Edit and resend finds the selection again after a reload', async () => {
  const chat = await withSelection({ hold: 'never' });
  await chat.session.runner.submit();
  await chat.rewrite(moved);
  const reopened = await chat.reopen();
  reopened.composer.rewrite(reopened.chat.transcript.turns[0].id);
  expect(selectionIn(await reopened.next.settled()).content.text).toBe(sentAt('5-6'));
  expect(chat.log()).not.toContain('ghp_');
});

test('the chat offers the editor’s selection unless it is attached, wherever its lines have moved', async () => {
  const chat = await withSelection();
  const offerFor = (lines) => chatView(chat.session, { kind: 'file', file: chat.workspace.at('a.txt'), lines }).offer;
  expect([offerFor([3, 4]), offerFor([5, 6]), offerFor(undefined)]).toEqual([undefined, 'a.txt:5-6', 'a.txt']);

  await chat.rewrite(moved);
  expect([offerFor([3, 4]), offerFor([5, 6])]).toEqual(['a.txt:3-4', undefined]);
  expect(chatView(chat.session).chips).toMatchObject([{ label: 'a.txt:5-6' }]);
});

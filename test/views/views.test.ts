import { expect, test } from 'vitest';
import { chatView } from '../../src/views/chat/chat-view';
import { filesNamed, findMentions, indexMentionable } from '../../src/views/chat/mentions';
import { ownSubject } from '../../src/views/chat/own-subject';
import { inspectorView } from '../../src/views/inspector/inspector-view';
import { searchedPage } from '../../src/views/inspector/pages';
import { wholeText } from '../../src/views/inspector/texts';
import { workspaceWith } from '../support/files';
import { chatWith, key } from '../support/session';

test('a sent round is shown from the log, with its reply and changes', async () => {
  const chat = await chatWith({
    hold: 'never',
    script: [{ calls: [['calculate', { expression: '1' }]] }, { text: 'One.', billed: 321 }],
  });
  await chat.ask('Hello');
  const session = await chat.reopen();
  const { view, shown } = await inspectorView(
    ownSubject(session),

    session.chat.transcript.turns[2].id,
  );
  expect(view.request).toMatchObject({
    live: false,
    changes: { since: 'round 1' },
    reply: { stop: 'end', usage: { input: 321 } },
  });
  const { body, json } = chat.server.received[1];
  expect(wholeText(shown, { kind: 'body', pretty: false })).toBe(body);
  expect(wholeText(shown, { kind: 'tools', pretty: false })).toBe(JSON.stringify(json.tools));
});

test('a key that the server quotes back reaches no view and no log', async () => {
  const chat = await chatWith({
    hold: 'never',
    script: [{ status: 401, body: { error: { message: `Bad key ${key}` } } }],
  });
  await chat.ask('Hello');
  const { view } = await inspectorView(ownSubject(chat.session), chat.session.chat.transcript.turns[1].id);
  for (const text of [JSON.stringify(view), JSON.stringify(chatView(chat.session)), chat.log()])
    expect(text).toMatch(/Bad key \[key\]/);
});

test('pages join up to the whole text without splitting a character, and a search turns to its match', () => {
  const text = `x${'😀'.repeat(60_000)}Needle. needle`;
  const pages = [0, 1].map((page) => searchedPage(text, page, undefined).pieces.join(''));
  expect([pages.join('') === text, pages[0].isWellFormed()]).toEqual([true, true]);
  const { page, pieces, found } = searchedPage(text, 0, { query: 'needle', match: -1 });
  expect([page, found.total, pieces[found.piece]]).toEqual([1, 2, 'needle']);
});

test('@ offers files, folders, the diff and the problems, but nothing ignored', async () => {
  const index = await indexMentionable(
    workspaceWith({ '.gitignore': 'dist', 'dist/retry.js': '', 'src/retry.ts': '' }),
    [],
  );
  const labels = (query) => findMentions(index, query).map(({ label }) => label);
  expect(labels('')).toEqual(expect.arrayContaining(['Git diff', 'Problems', 'src/']));
  expect(labels('retry')).toEqual(['src/retry.ts']);
  expect([filesNamed(index, 'retry.ts').length, filesNamed(index, '../retry.ts').length]).toEqual([1, 0]);
});

test('a switch leaves the parts that it does not touch as the same objects, in an earlier turn or in the draft', async () => {
  const chat = await chatWith({
    files: { 'a.md': 'A', 'b.md': 'B', 'c.md': 'C' },
    hold: 'never',
    script: [{ text: 'One.' }],
  });
  await chat.ask('First', 'a.md');
  const attachments = ['b.md', 'c.md'].map((name) => ({ id: name, kind: 'file', file: chat.workspace.at(name) }));
  await chat.settled(() =>
    chat.session.composer.setDraft({ ...chat.session.composer.draft, text: 'Next', attachments }),
  );
  const kept = () => ({
    parts: ['a.md', 'One.', 'c.md'].map((label) => chat.session.live.prompt.find((part) => part.label === label)),
    counted: ['a.md', 'One.', 'c.md'].map((label) => chat.part(label)),
  });
  const before = kept();
  await chat.session.choose({ kind: 'switch', target: chat.part('b.md').key, on: false });
  await chat.session.next.settled();
  expect(chat.part('b.md').leftOut).toBeDefined();
  for (const [name, parts] of Object.entries(kept()))
    parts.forEach((part, index) => expect(part, `${name} ${part.label}`).toBe(before[name][index]));
});

import { expect, test } from 'vitest';
import { cli } from '../../support/cli';
import { folderWith } from '../../support/files';
import { chatWith } from '../../support/session';

const text = 'Please explain the details of a refund.';

test.each([
  ['Is a refund due on zebra saddles?', 'it matches 1 of the question’s 4 words'],
  ['Explain the details', 'the question has only general words'],
  ['Explain the details of saddles', 'it matches 2 of the question’s 3 words, but too little of its subject'],
])('the closest passage to “%s” is left out for a reason that agrees with its words', async (question, reason) => {
  const chat = await chatWith({ files: { 'a.md': text } });
  await chat.settled(() => chat.session.composer.setDraft({ ...chat.session.composer.draft, text: question }));
  expect(chat.part('a.md')).toMatchObject({ match: { score: 1 }, leftOut: { text: reason } });
});

test('a note that has all of a question’s words is not said to have too few', async () => {
  const chat = await chatWith({ files: { '.context-inspector/memory.md': `- ${text}` } });
  await chat.settled(() => chat.session.composer.setDraft({ ...chat.session.composer.draft, text: 'Explain details' }));
  expect(chat.part('Please', 'memory').leftOut.text).toBe('the question has only general words');
});

test('search says when its best score is that of a poor match', () => {
  expect(cli(folderWith({ 'a.md': text }), ['search', 'refund due on zebra saddles']).stdout).toBe(
    '1.00  a.md:1  refund · a poor match: it matches 1 of the question’s 4 words\n',
  );
});

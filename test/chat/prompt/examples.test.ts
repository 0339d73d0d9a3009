import { expect, test } from 'vitest';
import { examplesIn } from '../../../src/chat/prompt/context/example-file';
import { exchangeOf, saveExample } from '../../../src/chat/save-example';
import { formatIds } from '../../../src/formats/formats';
import { readBody } from '../../../src/request/read';
import { chatWith } from '../../support/session';

const line = (...texts) =>
  JSON.stringify({ messages: texts.map((content, at) => ({ role: ['system', 'user', 'assistant'][at], content })) });
const files = {
  '.context-inspector/config.json': '{"examples": ["Tone"], // on\n}',
  '.context-inspector/examples/tone.yaml': '- user: Hello\n  assistant: |\n    Ahoy\n',
  '.context-inspector/examples/sums.jsonl': line('Be exact', '1+1', '2'),
};
const said = ({ request }) =>
  readBody(request)
    .reading.messages.filter(({ role }) => role !== 'system')
    .map(({ role, blocks }) => `${role}: ${blocks[0].text}`);

test.each(formatIds)(
  'in %s the sets that are on come as turns before the conversation, and switch whole',
  async (format) => {
    const chat = await chatWith({ files, format });
    const throwing = (target, on) => chat.settled(() => chat.session.choose({ kind: 'switch', target, on }));
    expect(
      said(await chat.settled(() => chat.session.composer.setDraft({ ...chat.session.composer.draft, text: 'Go' }))),
    ).toEqual(['user: Hello', 'assistant: Ahoy', 'user: Go']);
    await throwing(chat.part('1+1').group.id, true);
    expect(said(await throwing(chat.part('Ahoy').key, false))).toEqual(['user: 1+1', 'assistant: 2', 'user: Go']);
  },
);

test('a broken example is named by its line, and the rest load', () => {
  const yaml =
    '# A set\nexamples:\n  - user: 1\n    assistant: no\n  - user: "open\n  - user: alone\n  - {input: a, output: b}\n';
  expect(examplesIn('a.yaml', yaml)).toEqual([
    { line: 3, pairs: [['1', 'no']] },
    { line: 5, problem: expect.stringContaining('not valid YAML') },
    { line: 6, problem: 'it needs the texts "user" and "assistant"' },
    { line: 7, pairs: [['a', 'b']] },
  ]);
  expect(examplesIn('a.JSONL', ['{', '', line('s', 'u'), line('s', 'u', 'a')].join('\n'))).toMatchObject([
    { line: 1 },
    { line: 3, problem: /in turn/ },
    { line: 4, pairs: [['u', 'a']] },
  ]);
});

test.each(['tone', 'sums', 'new set'])('an exchange saved in “%s” comes back as it was', async (name) => {
  const pair = ['- why: "so"?', '- one\n\n- two # not a comment'];
  const chat = await chatWith({ files, hold: 'never', script: [{ text: pair[1] }] });
  await chat.ask(pair[0]);
  const { transcript } = chat.session.chat;
  await saveExample(
    chat.session.environment,
    chat.workspace.folders[0],
    name,
    exchangeOf(transcript, transcript.turns[0].id),
  );
  const { prompt } = await chat.newChat().next.workspaceChanged();
  const own = prompt.filter(({ group }) => group?.label === name).slice(-2);
  expect(own.map(({ content, leftOut }) => [content.text, !leftOut])).toEqual(
    pair.map((text) => [text, name !== 'sums']),
  );
});

test('a banner of hashes is a comment, and a hash inside a text is pointed out', () => {
  expect(examplesIn('a.yaml', `${'#'.repeat(80)}\npairs:\n- user: a\n  assistant: see #12`)).toMatchObject([
    { line: 2 },
    { line: 4, problem: expect.stringContaining('quotes') },
  ]);
});

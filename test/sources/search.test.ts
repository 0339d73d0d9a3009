/** Searching in chats, and what the list of chats is made from. */
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { logService } from '../../src/reports/service';
import { Chat } from '../../src/rounds/chat';
import { agentLogsIn } from '../../src/sources/logs/find';
import { searchChat, searchLog } from '../../src/sources/search';
import { arrived } from '../support/bodies';
import { captureWith, chatBody } from '../support/capture';
import { ClaudeLog } from '../support/claude-log';
import { folderWith } from '../support/files';

const searchFor = (text, more) => ({ text, most: 200, secrets: [], ...more });
const placesOf = (hits) => hits.map(({ number, isInReply }) => [number, isInReply]);

async function logOf(claudeLog) {
  const file = '.claude/projects/shop/one.jsonl';
  return (await agentLogsIn(path.join(folderWith({ [file]: claudeLog.text }), file)))[0];
}

const zooLog = () =>
  new ClaudeLog()
    .ask('Where is the Zebra (grévy)?')
    .reply({ calls: [['Read', { file_path: 'zoo.md' }, 'The zebra is in "pen 4".\nThe code is opensesame-1234.']] })
    .reply({ text: 'The ZEBRA is in the fourth pen.' })
    .ask('Thanks')
    .replies(3);

test.each([
  [
    'zebra',
    [
      [1, false],
      [2, false],
      [2, true],
    ],
  ],
  ['(GRÉVY)?', [[1, false]]],
  ['"pen 4"', [[2, false]]],
  ['zoo.md', [[1, true]]],
  ['assistant', []],
  ['z.bra', []],
])('“%s” is found once for each text of a log, in the round in which that came', async (text, places) => {
  expect(placesOf(await searchLog(await logOf(zooLog()), searchFor(text)))).toEqual(places);
});

test('a search stops at its limit, and its excerpts have no secret', async () => {
  const log = await logOf(zooLog());
  expect(await searchLog(log, searchFor('zebra', { most: 2 }))).toHaveLength(2);
  for (const text of ['The code', 'opensesame']) {
    const [{ excerpt }] = await searchLog(log, searchFor(text, { secrets: ['opensesame-1234'] }));
    expect(excerpt).toContain('The code is [masked].');
  }
});

test('a captured chat gives the same results while it is open and from its file', async () => {
  const { capture, post, logged } = await captureWith();
  await post(chatBody('A first question'));
  await logged();
  await post(chatBody('A first question', 'Fine.', 'A second question'));
  await logged();
  const [{ chat }] = capture.chats;
  const hits = await searchChat(chat, searchFor('question'));
  expect(hits.map(({ number, excerpt }) => [number, excerpt])).toEqual([
    [1, 'A first question'],
    [2, 'A second question'],
  ]);
  expect(await searchLog({ isOurs: true, file: chat.file }, searchFor('question'))).toEqual(hits);
});

test('only the rounds whose new text could match are put together, and an unsent request is searched too', async () => {
  const { capture, post, logged } = await captureWith();
  const texts = ['Hello'];
  for (const question of ['Is a "gnu" here?', 'Thanks', 'Bye', '']) {
    await post(chatBody(...texts)).then(logged);
    texts.push('Fine.', question);
  }
  const chat = await Chat.open(capture.chats[0].chat.file);
  const loading = vi.spyOn(chat, 'loadRequest');
  const hits = await searchChat(chat, searchFor('a "gnu"'), await arrived(chatBody('A "gnu" again')));
  expect(hits.map(({ number, context }) => [number, context])).toEqual([
    [2, 'Is a "gnu" here?'],
    [5, 'A "gnu" again'],
  ]);
  expect(loading).toHaveBeenCalledTimes(1);
});

test('a key in a call’s arguments is masked, also where the next round repeats the call', async () => {
  const call = ['Fetch', { api_key: 'a8f3k2m9x7q1w5e4r6t0' }];
  const hits = await searchLog(
    await logOf(
      new ClaudeLog()
        .ask('Go')
        .reply({ calls: [call] })
        .reply(),
    ),
    searchFor('a8f3'),
  );
  expect(new Set(hits.map(({ excerpt }) => excerpt))).toEqual(new Set(['{"api_key":"[masked]"}']));
});

test('a captured sub-agent is listed under the chat of its session', async () => {
  const { capture, post, logged } = await captureWith();
  const tools = [{ type: 'function', function: { name: 'read' } }];
  const send = (question, session, more) => {
    const headers = { 'user-agent': 'claude-cli/2.1.0', 'x-claude-code-session-id': session, ...more };
    return post({ ...chatBody(question), tools }, { headers }).then(logged);
  };
  await send('The parent', 'one');
  await send('Another chat', 'two');
  await send('The sub-agent', 'one', { 'x-claude-code-agent-id': 'a' });
  const [parent, other, subAgent] = capture.chats.map(({ chat }) => chat.file);
  const { here } = await logService.listChats({ places: { paths: [path.dirname(parent)] } }, 10);
  const families = here.map(({ log, subAgents }) => [log.file, subAgents.map(({ file }) => file)]);
  expect(Object.fromEntries(families)).toEqual({ [parent]: [subAgent], [other]: [] });
});

test('a row’s figures count every round, and say when a price is missing', async () => {
  const usage = {
    input_tokens: 1_000_000,
    cache_read_input_tokens: 0,
    cache_creation_input_tokens: 0,
    output_tokens: 0,
  };
  const priced = new ClaudeLog({ model: 'claude-haiku-4-5' }).ask('Hi').reply({ usage });
  expect(await logService.figuresOf(await logOf(priced), [])).toEqual({ rounds: 1, cost: 1, isIncomplete: false });
  const mixed = priced.reply({ model: 'a-model-of-our-own' });
  expect(await logService.figuresOf(await logOf(mixed), [])).toEqual({ rounds: 2, cost: 1, isIncomplete: true });
});

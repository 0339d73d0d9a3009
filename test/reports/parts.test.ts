import path from 'node:path';
import { expect, test } from 'vitest';
import { missCauseInWords } from '../../src/reports/parts/cache-misses';
import { summaryOf } from '../../src/reports/summary';
import { inputOf } from '../../src/reports/totals';
import { withBody } from '../../src/request/request';
import { Chat } from '../../src/rounds/chat';
import { keyOfLog } from '../../src/sources/logs/log';
import { ClaudeLog, prose, reminder, tool, wastefulChats } from '../support/claude-log';
import { folderWith } from '../support/files';
import { reportOn, roundsOfLog } from '../support/reports';

const file = '.claude/projects/shop/one.jsonl';
const longChat = () => new ClaudeLog({ tools: [tool('Bash', 300)] }).ask('Hi').replies(2);
const sumOf = (rows, name) => rows.reduce((sum, row) => sum + row[name], 0);

test('parts and what is unexplained add up to the input, in tokens and in dollars', async () => {
  const { totals, parts, unexplained } = await reportOn(wastefulChats('/work/shop'));
  expect(sumOf([...parts, unexplained], 'tokens')).toBe(inputOf(totals));
  expect(sumOf([...parts, unexplained], 'cost')).toBeCloseTo(totals.cost - totals.costs.output, 9);
});

test('a part is written to the cache once, and read from it in every later round', async () => {
  const lacking = { cache_read_input_tokens: 20_000, input_tokens: 0 };
  const log = new ClaudeLog().ask('Hi').reply({ calls: [['Bash', { command: 'npm test' }, prose('tests', 500)]] });
  log.reply({ usage: { ...lacking, cache_creation_input_tokens: 9000 } });
  for (let round = 0; round < 3; round++)
    log.ask('More').reply({ usage: { ...lacking, cache_creation_input_tokens: 0 } });
  const [costliest] = (await reportOn({ [file]: log.text })).parts;
  expect([costliest.label, costliest.rounds, costliest.tokens]).toEqual(['Bash “npm test”', 4, 4 * costliest.size]);
  expect(costliest.cost).toBeCloseTo((costliest.size * (3.75 + 3 * 0.3)) / 1e6, 9);
});

test('counting only what a round adds gives each part the key and the tokens that the inspector gives it', async () => {
  const log = longChat().reply().ask('Again').reply().ask('Again').replies(2);
  const { parts, chats } = await reportOn({ [file]: log.text });
  const rounds = await roundsOfLog(chats[0].log);
  const shown = rounds.flatMap((round) => round.parts.map((part) => ({ ...part, round: round.id })));
  const expected = [...new Set(shown.map(({ key }) => key))].map((key) => {
    const copies = shown.filter((part) => part.key === key);
    return [key, sumOf(copies, 'tokens'), copies[0].round];
  });
  const own = parts.filter(({ layer }) => layer !== 'framing');
  expect(own.map(({ key, tokens, round }) => [key, tokens, round]).sort()).toEqual(expected.sort());
  // The markers at the join of two turns may differ by a token.
  const counted = sumOf(
    rounds.map(({ inspection }) => inspection),
    'tokens',
  );
  expect(Math.abs(sumOf(parts, 'tokens') / counted - 1)).toBeLessThan(0.001);
});

test('parts are grouped by layer, tool, MCP server and file', async () => {
  const calls = [
    ['Read', { file_path: '/work/shop/src/cart.ts' }, prose('the cart', 50)],
    ['mcp__tickets__list', {}, prose('tickets', 20)],
  ];
  const { groups } = await summaryOf(
    await reportOn({ [file]: new ClaudeLog().ask('Hi').reply({ calls }).reply().text }),
    [],
    10,
  );
  const names = (rows) => rows.map(({ name }) => name.replaceAll('\\', '/'));
  expect([groups.layer[0].name, ...[groups.tool, groups.server, groups.file].map(names)]).toEqual([
    'Tool results',
    ['Read', 'mcp__tickets__list'],
    ['tickets'],
    ['src/cart.ts'],
  ]);
});

test.each([
  ['The cache expired in an idle gap of 21 minutes', (log) => log.wait(20).cold().reply()],
  [
    'The model changed from claude-sonnet-4-5 to claude-opus-4-6',
    (log) => log.cold().reply({ model: 'claude-opus-4-6' }),
  ],
  ['The history was compacted', (log) => log.compact('So far').reply()],
  [
    'The prompt changed at Grep',
    (log) =>
      Object.assign(log, { tools: [tool('Grep'), ...log.tools] })
        .cold()
        .reply(),
  ],
  ['The log shows no change', (log) => log.cold().reply()],
  ['A new question, with no other change in the log', (log) => log.reply().ask('And now?').cold().reply()],
  // This round has no record of its request, and so the log lacks its tools.
  [
    'The log shows no change',
    (log) =>
      Object.assign(log, { tools: undefined })
        .cold()
        .reply({ usage: { cache_creation_input_tokens: 9000 } }),
  ],
])('a miss has its cause and its price: %s', async (words, goOn) => {
  const { misses } = await reportOn({ [file]: goOn(longChat()).text });
  expect(misses.map(({ cause }) => missCauseInWords(cause))).toEqual([words]);
  const extra = words.includes('opus') ? 6.25 - 0.5 : 3.75 - 0.3;
  expect(misses[0].cost).toBeCloseTo((misses[0].tokens * extra) / 1e6, 4);
});

test('a warm cache, and a provider that has none, have no misses', async () => {
  const uncached = { usage: { input_tokens: 9000, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 } };
  const files = {
    [file]: longChat().wait(3).replies(3).text,
    '.claude/projects/shop/two.jsonl': new ClaudeLog({ session: 'two' }).ask('Hi').replies(3, uncached).text,
  };
  expect((await reportOn(files)).misses).toEqual([]);
});

test('a report on one chat has its sub-agents and no other chat', async () => {
  const home = folderWith({
    ...wastefulChats('/work/shop'),
    [file]: longChat().text,
    '.claude/projects/shop/one/subagents/agent-a.jsonl': new ClaudeLog({ agentId: 'a' }).ask('Check').reply().text,
  });
  expect((await reportOn(home, { chat: keyOfLog({ file: path.join(home, file), id: 'one' }) })).totals.rounds).toBe(3);
});

test('a captured chat is in the report, but for the calls that its agent has logged too', async () => {
  const usage = { input_tokens: 500, cache_read_input_tokens: 0, cache_creation_input_tokens: 0, output_tokens: 5 };
  const home = folderWith({
    [file]: new ClaudeLog({ start: new Date().toISOString() }).ask('Hi').reply({ usage }).text,
  });
  const chat = new Chat(path.join(folderWith(), 'captured.jsonl'));
  const body = JSON.stringify({
    model: 'claude-sonnet-4-5',
    max_tokens: 9,
    messages: [{ role: 'user', content: 'A title, please' }],
  });
  for (const input of [500, 70]) {
    const request = withBody({ format: 'anthropic-messages', url: '', headers: {}, labels: [] }, body);
    const round = await chat.recordRequest(request, {
      model: 'claude-sonnet-4-5',
      window: { reserve: 9 },
      captured: { client: 'Claude Code' },
    });
    await chat.record({
      type: 'reply',
      id: `reply-${input}`,
      round,
      reply: { outputs: [], stop: 'end', usage: { input, output: 5 }, retries: [], milliseconds: 1 },
    });
  }
  const { totals, parts } = await reportOn(home, { places: { paths: [home, chat.file] } });
  expect([totals.rounds, totals.input]).toEqual([2, 570]);
  expect(parts.map(({ label }) => label)).toContain('A title, please');
});

test('parts of one name are one row, which counts each round once', async () => {
  const chat = (session) =>
    new ClaudeLog({ session, tools: [tool('Bash')], opening: [reminder('Be brief.'), reminder('Today is Monday.')] })
      .ask('Hi')
      .replies(3).text;
  const { parts, totals } = await reportOn({ [file]: chat('one'), [file.replace('one', 'two')]: chat('two') });
  expect([totals.rounds, parts.filter(({ label }) => label === 'Reminder').map(({ rounds }) => rounds)]).toEqual([
    6,
    [6],
  ]);
});

import { expect, test } from 'vitest';
import { ClaudeLog } from '../support/claude-log';
import { reportOn } from '../support/reports';

const nothing = { input_tokens: 0, cache_read_input_tokens: 0, cache_creation_input_tokens: 0, output_tokens: 0 };
const reportFor = (usage, options) =>
  reportOn({
    '.claude/projects/shop/one.jsonl': new ClaudeLog(options).ask('Hi').reply({ usage: { ...nothing, ...usage } }).text,
  });
const costOf = async (usage, options) => (await reportFor(usage, options)).totals.cost;

test('a write for five minutes costs 1.25 times the input, and one for an hour twice', async () => {
  const cache_creation = { ephemeral_5m_input_tokens: 60_000, ephemeral_1h_input_tokens: 40_000 };
  expect(await costOf({ cache_creation_input_tokens: 100_000, cache_creation })).toBeCloseTo(0.06 * 3.75 + 0.04 * 6, 9);
});

test('the long-context tier follows from the whole prompt, and holds for the whole call', async () => {
  const usage = { input_tokens: 1000, cache_read_input_tokens: 200_000, output_tokens: 1000 };
  expect(await costOf(usage)).toBeCloseTo(0.001 * 6 + 0.2 * 0.6 + 0.001 * 22.5, 9);
});

test('a round has the prices of its day', async () => {
  const costOn = (start) => costOf({ input_tokens: 300_000 }, { model: 'claude-opus-4-6', start });
  expect([await costOn('2026-03-01T10:00:00Z'), await costOn('2026-04-01T10:00:00Z')]).toEqual([3, 1.5]);
});

test('in one report, rounds on either side of a change of price or of a tier each have their own price', async () => {
  const rounds = [
    ['2026-04-01T10:00:00Z', 200_001, 5],
    ['2026-03-12T23:59:00Z', 200_001, 10],
    ['2026-03-12T23:59:00Z', 200_000, 5],
    ['2026-03-13T00:00:00Z', 200_001, 5],
    ['2026-03-01T10:00:00Z', 300_000, 10],
  ];
  const logs = rounds.map(([start, input_tokens], index) => [
    `.claude/projects/shop/${index}.jsonl`,
    new ClaudeLog({ session: `${index}`, model: 'claude-opus-4-6', start })
      .ask('Hi')
      .reply({ usage: { ...nothing, input_tokens } }).text,
  ]);
  const { chats } = await reportOn(Object.fromEntries(logs));
  for (const { log, totals } of chats) expect((totals.cost / totals.input) * 1e6).toBeCloseTo(rounds[log.id][2], 9);
  expect(chats).toHaveLength(rounds.length);
});

test('a chat that goes on past midnight is in both of the user’s days', async () => {
  const log = new ClaudeLog({ start: new Date(2026, 10, 2, 23, 50).toISOString() })
    .ask('Hi')
    .reply()
    .ask('More')
    .reply();
  log.time = new Date(2026, 10, 3).getTime();
  const { days } = await reportOn({ '.claude/projects/shop/one.jsonl': log.ask('Later').reply().text });
  expect(days.map(({ name, totals }) => [name, totals.rounds])).toEqual([
    ['2026-11-02', 2],
    ['2026-11-03', 1],
  ]);
});

test('a fast call has its own price, and is unpriced where that is not known', async () => {
  expect(await costOf({ input_tokens: 100_000, speed: 'fast' }, { model: 'claude-opus-4-7' })).toBeCloseTo(3, 9);
  expect((await reportFor({ input_tokens: 5, speed: 'fast' })).notes[0]).toContain('(claude-sonnet-4-5 (fast))');
});

test.each(['house-model', 'claude-sonnet-4-5-distilled-7b', 'deepseek-r1:8b'])(
  '%s is unpriced, and the total says so',
  async (model) => {
    const { totals, notes } = await reportFor({ input_tokens: 1000 }, { model });
    expect([totals.input, totals.cost, totals.unpricedRounds]).toEqual([1000, 0, 1]);
    expect(notes).toEqual([`The cost is incomplete: it leaves out 1 round with no known price (${model}).`]);
  },
);

import { expect, test } from 'vitest';
import { prose } from '../support/findings';
import { analysedBody } from '../support/inspected';

const marks = { anthropic: { cache_control: { type: 'ephemeral' } }, openai: { prompt_cache_breakpoint: {} } };
const turn = (text, index, mark) => ({
  role: index % 2 ? 'assistant' : 'user',
  content: [{ type: 'text', text, ...mark }],
});
const withLastMarked = (model, ...texts) => ({
  model,
  messages: texts.map((text, index) => turn(text, index, index === texts.length - 1 && marks.anthropic)),
});
const cached = async (before, body) => (await analysedBody(body, { before })).forecast.tokens;
const rules = async (body, more) => (await analysedBody(body, more)).findings.map(({ rule }) => rule);
const long = prose(1000);

test('Claude looks back to where an earlier round ended, though the last request has no breakpoint there', async () => {
  const before = withLastMarked('claude-sonnet-4-5', long, 'Yes.', 'And this?');
  expect(await cached(before, withLastMarked('claude-sonnet-4-5', long, 'Yes.', 'Or that?'))).toBeGreaterThan(1500);
  const many = Array.from({ length: 22 }, (_, index) => `Turn ${index}`);
  expect(await cached(before, withLastMarked('claude-sonnet-4-5', long, ...many))).toBe(0);
});

test('Opus 5 caches from 512 tokens on, and Opus 4.8 from 1,024', async () => {
  const again = (model) =>
    cached(withLastMarked(model, prose(220)), withLastMarked(model, prose(220), 'Yes.', 'Go on.'));
  expect([(await again('claude-opus-5')) > 512, await again('claude-opus-4-8')]).toEqual([true, 0]);
});

test('in explicit mode OpenAI caches only up to a breakpoint', async () => {
  const body = (mode, mark, question) => ({
    model: 'gpt-5.6',
    prompt_cache_options: { mode },
    messages: [{ ...turn(long, 0, mark), role: 'system' }, turn(question, 0)],
  });
  expect(await cached(body('implicit', {}, 'A'), body('implicit', {}, 'A'))).toBeGreaterThan(1500);
  expect(await cached(body('explicit', {}, 'A'), body('explicit', {}, 'A'))).toBe(0);
  expect(await cached(body('implicit', {}, 'A'), body('implicit', {}, 'B'))).toBe(0);
  expect(await cached(body('explicit', marks.openai, 'A'), body('explicit', marks.openai, 'B'))).toBeGreaterThan(1500);
});

test.each(['gpt-4o', 'deepseek-chat', 'gemini-2.5-flash', 'kimi-k2'])(
  'a nonce at the start breaks the cache of %s',
  async (model) => {
    const body = (nonce) => ({ model, messages: [{ role: 'system', content: `Run ${nonce}` }, turn(prose(2000), 0)] });
    expect(await rules(body(2), { before: body(1) })).toContain('cache-break');
    expect(await rules(body(1), { before: body(1) })).not.toContain('cache-break');
  },
);

test('a breakpoint below the model’s minimum gets a hint', async () => {
  expect(await rules(withLastMarked('claude-haiku-4-5', long))).toContain('uncached-breakpoint');
  expect(await rules(withLastMarked('claude-sonnet-4-5', long))).not.toContain('uncached-breakpoint');
});

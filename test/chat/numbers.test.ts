/** What a chat says of the bill, the cost and the cache, and how it gets the provider's own count. */
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { withAttachments } from '../../src/chat/draft';
import { thinkingLostBy } from '../../src/chat/lost-thinking';
import { countWithProvider } from '../../src/chat/side/provider-count';
import { formatIds } from '../../src/formats/formats';
import { costOf } from '../../src/inspection/cost';
import { pricesOf } from '../../src/models/catalogue';
import { askLocalServer } from '../../src/request/sending/local-server';
import { choiceEntry } from '../../src/rounds/open-chat';
import { chatView } from '../../src/views/chat/chat-view';
import { liveNotices } from '../../src/views/chat/notices';
import { ownSubject } from '../../src/views/chat/own-subject';
import { inspectorView } from '../../src/views/inspector/inspector-view';
import { png } from '../support/png';
import { chatWith } from '../support/session';

const lines = (word) => Array.from({ length: 600 }, (_, index) => `${word} line ${index + 1}`).join('\n');
const files = { 'AGENTS.md': lines('rule'), 'a.txt': lines('text') };
const sum = { reasoning: 'Add.', calls: [['calculate', { expression: '1+1' }]] };

/** A chat with one answered round, billed `off` more than our count, and a second question in the draft. */
async function secondQuestion(options, off = 0) {
  const chat = await chatWith({ files, ...options });
  const ended = chat.ask('First', 'a.txt');
  const first = await chat.held(0);
  chat.server.script.push({ text: 'Done.', billed: first.inspection.tokens + off });
  await chat.session.runner.sendHeld();
  await ended;
  await chat.settled(() => chat.session.composer.setDraft({ ...chat.session.composer.draft, text: 'Second' }));
  return { ...chat, first, view: async (round) => (await inspectorView(ownSubject(chat.session), round)).view };
}

test('the expected bill is the last bill plus what changed, and decides fit and cost while the rows stay', async () => {
  const chat = await secondQuestion(
    { model: { window: 9000, maxOutputTokens: 1000, prices: { input: 1e6, output: 0 } } },
    2000,
  );
  const { request, rounds } = await chat.view();
  expect(request.expected).toBe(request.tokens + 2000);
  expect(request).toMatchObject({ cost: request.expected, window: { free: 8000 - request.expected } });
  expect(chat.session.live.obstacles).toMatchObject([{ kind: 'finding' }]);
  expect(rounds[0].detail).toContain('(+2,000)');
});

test('a bill far below the count warns, and corrects nothing', async () => {
  const chat = await secondQuestion({}, -4000);
  expect(chatView(chat.session).turns[1].notices[0].message).toContain('probably cut the prompt');
  expect((await chat.view()).request.expected).toBeUndefined();
});

test('a reply with no usage leaves the labelled count as it is', async () => {
  const chat = await chatWith({
    hold: 'never',
    script: [{ raw: 'data: {"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}\n\n' }],
  });
  await chat.ask('Hello');
  const { inspection } = await chat.settled();
  expect([inspection.accuracy, inspection.expected]).toEqual(['exact', undefined]);
});

describe('the cache forecast', () => {
  const editLine = (chat, label, from) =>
    chat.settled(() =>
      chat.session.choose({
        kind: 'edit',
        target: chat.part(label).key,
        text: chat.part(label).text.replace(from, 'changed'),
      }),
    );

  test('OpenAI serves the shared start in steps of 128, up to the file and line that differ', async () => {
    const chat = await secondQuestion({});
    const whole = (await chat.view()).request;
    expect(whole.cache).toEqual({ tokens: chat.first.inspection.tokens - (chat.first.inspection.tokens % 128) });
    expect(whole.layers.reduce((total, { cached }) => total + cached, 0)).toBe(whole.cache.tokens);
    await editLine(chat, 'a.txt', 'text line 300');
    const { cache, cost } = (await chat.view()).request;
    expect(cache.difference).toMatchObject({ place: 'a.txt:300', lost: whole.cache.tokens - cache.tokens });
    expect(cache.tokens / whole.cache.tokens).toBeCloseTo(0.75, 1);
    expect(cache.difference.cost).toBeCloseTo(cost - whole.cost, 4);
  });

  test('Anthropic serves only what ended at a breakpoint', async () => {
    const chat = await secondQuestion({ format: 'anthropic-messages', model: { model: 'claude-sonnet-4-5' } });
    expect((await chat.view()).request.cache.tokens).toBe(chat.first.inspection.tokens);
    await editLine(chat, 'a.txt', 'text line 599');
    expect((await chat.view()).request.cache.tokens / chat.first.inspection.tokens).toBeCloseTo(0.55, 1);
    await editLine(chat, 'AGENTS.md', 'rule line 599');
    expect((await chat.view()).request.cache).toMatchObject({
      tokens: 0,
      difference: { place: 'AGENTS.md:599' },
    });
  });

  test('it goes cold when its lifetime passes, and the cost rises', async () => {
    const chat = await secondQuestion({});
    const warm = (await chat.view()).request;
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 6 * 60_000);
    onTestFinished(() => clock.mockRestore());
    const cold = (await chat.view()).request;
    expect(cold.cache).toEqual({ tokens: 0, expired: warm.cache.tokens });
    expect(cold.cost).toBeGreaterThan(warm.cost);
  });
});

test('prices follow the long-context threshold, and an unknown model has none', () => {
  const luna = { model: 'gpt-6-luna' };
  expect(costOf({ input: 54 }, pricesOf(luna, 54)) * 100_000).toBeCloseTo(0.54);
  expect(pricesOf(luna, 272_001)).toMatchObject({ input: 0.2, output: 0.75 });
  expect(costOf({ input: 3e6, cached: 1e6, cacheWrite: 1e6, output: 1e6 }, pricesOf(luna, 1))).toBeCloseTo(
    0.1 + 0.01 + 0.125 + 0.5,
  );
  for (const model of ['claude-opus-5-99', 'gpt-6.99-astra', 'smol']) expect(pricesOf({ model }, 1)).toBeUndefined();
});

test('the chat’s sum has the rounds that were replaced', async () => {
  const chat = await chatWith({
    hold: 'never',
    script: [
      { text: 'One', billed: 1000 },
      { text: 'Two', billed: 1000 },
    ],
  });
  await chat.ask('Hello');
  await chat.session.runner.regenerate();
  expect((await inspectorView(ownSubject(chat.session))).view.spent).toEqual({
    tokens: 2000,
    cost: expect.closeTo((2000 * 2.5 + 18 * 10) / 1e6, 9),
    unpriced: false,
  });
});

test.each(formatIds)('an attached and a pasted image are sent and counted in %s', async (format) => {
  const chat = await chatWith({ format, files: { 'Shot.PNG': png(1024, 1024) } });
  const base64 = png(100, 100).toString('base64');
  chat.session.composer.setDraft(
    withAttachments(chat.session.composer.draft, [{ kind: 'image', name: 'Pasted', base64 }]),
  );
  void chat.ask('What is it?', 'Shot.PNG');
  const { request, inspection } = await chat.held(0);
  expect(request.body).toContain(base64);
  expect([chat.part('Pasted').tokens, chat.part('Shot').tokens, chat.part('What').text, inspection.accuracy]).toEqual([
    255,
    765,
    'What is it?',
    'estimate',
  ]);
});

test('a chat can go through every format, with valid ids and without the others’ reasoning', async () => {
  const chat = await chatWith({ script: [...formatIds.map(() => sum), { text: 'Done.' }] });
  const ended = chat.ask('Hello');
  for (const [sent, format] of [...formatIds, 'openai-chat'].entries()) {
    await chat.held(sent);
    await chat.settled(() => (chat.preferences.model = { ...chat.preferences.model, format }));
    await chat.session.runner.sendHeld();
  }
  await ended;
  const { messages } = chat.server.received[2].json;
  expect(messages.flatMap(({ content }) => content.map(({ type }) => type))).toEqual([
    'text',
    'tool_use',
    'tool_result',
    'tool_use',
    'tool_result',
  ]);
  expect(messages[2].content[0].tool_use_id).toBe(messages[1].content[0].id);
  for (const { body } of chat.server.received) expect(body).not.toMatch(/signed-|sealed-/);
});

test('signed thinking goes back untouched and is estimated from its bill; after an edit the provider is asked to drop it', async () => {
  const chat = await chatWith({
    format: 'anthropic-messages',
    model: { model: 'claude-opus-5-5' },
    script: [sum, { text: 'Done.' }],
  });
  void chat.ask('Hello');
  await chat.held(0);
  await chat.session.runner.sendHeld();
  const intact = await chat.held(1);
  const block = '{"type":"thinking","thinking":"Add.","signature":"signed-1"}';
  expect(intact.request.body).toContain(block);
  expect(intact.request.body).not.toContain('drop_block');
  expect([chat.part('Reasoning').tokens, intact.inspection.accuracy]).toEqual([85, 'estimate']);

  const lostBy = (choice) => thinkingLostBy([choiceEntry(choice)], chat.session.chat, chat.session.live);
  const before = { kind: 'switch', target: 'tool/list_files', on: false };
  expect([
    lostBy({ kind: 'edit', target: chat.part('calculate', 'toolResults').key, text: '3' }),
    lostBy(before),
  ]).toEqual([0, 1]);
  const { request } = await chat.settled(() => chat.session.choose(before));
  expect(request.body).toContain(block);
  expect(JSON.parse(request.body).thinking.block_binding).toEqual({ prefix_mismatch_behavior: 'drop_block' });
  expect(request.headers['anthropic-beta']).toBe('thinking-binding-controls-2026-08-01');
  expect(liveNotices(chat.session)[0].message).toContain('drops one block');
});

describe.each([
  ['openai-responses', '/v1/responses/input_tokens'],
  ['anthropic-messages', '/v1/messages/count_tokens'],
])('counting with the provider in %s', (format, url) => {
  test('uploads nothing until approved, sends the bytes shown, is logged, and leaves the round held', async () => {
    const chat = await chatWith({ format, script: [{ status: 200, body: { input_tokens: 432 } }] });
    void chat.ask('Hello');
    await chat.held(0);
    const counted = countWithProvider(chat.session);
    const { view, shown } = await inspectorView(ownSubject(chat.session));
    expect([chat.server.received, chat.log(), view.decision.side.title]).toEqual([[], '', 'A count by the provider']);
    expect(view.request.live, 'its parts can be switched off before they are uploaded').toBe(true);
    await chat.session.runner.send(view.decision.approval);
    await counted;
    expect(chat.server.received).toMatchObject([{ url, body: shown.request.body }]);
    expect(shown.request.body).not.toMatch(/"(stream|store|max_tokens)"/);
    expect(chat.log()).toContain(shown.request.digest);
    expect([
      chat.session.runner.phase.kind,
      (await inspectorView(ownSubject(chat.session))).view.request.providerCount,
    ]).toEqual(['held', 432]);
  });

  test('is withdrawn when the prompt changes', async () => {
    const chat = await chatWith({ format });
    void chat.ask('Hello');
    await chat.held(0);
    const counted = countWithProvider(chat.session);
    await chat.session.choose({ kind: 'switch', target: 'system', on: false });
    await counted;
    expect(chat.server.received).toEqual([]);
  });
});

test.each([
  ['/props', { default_generation_settings: { n_ctx: 777 } }, 'llama.cpp'],
  ['/api/ps', { models: [{ name: 'm:latest', context_length: 777 }] }, 'Ollama'],
  ['/api/v0/models', { data: [{ id: 'm', max_context_length: 9999, loaded_context_length: 777 }] }, 'LM Studio'],
  ['/v1/models', { data: [{ id: 'm', max_model_len: 777 }] }, 'vLLM'],
])('a local server’s window is read from %s', async (page, json, kind) => {
  const chat = await chatWith({ model: { model: 'm' } });
  chat.server.pages[page] = json;
  expect(await askLocalServer(chat.preferences.model)).toEqual({ kind, window: 777 });
  expect((await chat.settled()).window.size).toBe(777);
});

test('vLLM counts a request with its own tokenizer', async () => {
  const chat = await chatWith({ model: { model: 'm' }, script: [{ status: 200, body: { count: 321 } }] });
  chat.server.pages['/v1/models'] = { data: [{ id: 'm', max_model_len: 77_000 }] };
  void chat.ask('Hello');
  await chat.held(0);
  const counted = countWithProvider(chat.session);
  await chat.session.runner.sendHeld();
  await counted;
  const [{ url, json }] = chat.server.received;
  expect([url, Object.keys(json).sort()]).toEqual(['/tokenize', ['messages', 'model', 'tools']]);
  expect((await chat.settled()).inspection.expected).toBe(321);
});

test('Regenerate finds its own request in the cache', async () => {
  const chat = await secondQuestion({ format: 'anthropic-messages', model: { model: 'claude-sonnet-4-5' } }, 10);
  void chat.session.runner.regenerate();
  const { inspection } = await chat.held(1);
  const { forecast } = inspection;
  expect([forecast.tokens, inspection.expected]).toEqual([inspection.tokens + 10, inspection.tokens + 10]);
});

test('thinking that Claude strips at the next question ends the cached prefix', async () => {
  const chat = await chatWith({
    hold: 'never',
    files,
    format: 'anthropic-messages',
    model: { model: 'claude-sonnet-4-5' },
    script: [sum, { text: 'Done.' }],
  });
  await chat.ask('First');
  const { inspection } = await chat.settled(() =>
    chat.session.composer.setDraft({ ...chat.session.composer.draft, text: 'Second' }),
  );
  expect(inspection.forecast.difference.label).toBe('Reasoning');
});

test('the provider’s count decides the fit', async () => {
  const chat = await chatWith({
    files,
    format: 'openai-responses',
    model: { window: 3000 },
    script: [{ status: 200, body: { input_tokens: 1000 } }],
  });
  void chat.ask('Hello');
  const live = await chat.held(0);
  const counted = countWithProvider(chat.session);
  await chat.session.runner.sendHeld();
  await counted;
  expect([live.obstacles.length, (await chat.settled()).obstacles.length]).toEqual([1, 0]);
});

test.each([
  [{ model: 'claude-opus-5-5', reasoningEffort: 'none' }, /cannot switch thinking off/],
  [{ model: 'claude-sonnet-4-5', reasoningEffort: 'low' }, /takes no reasoning effort/],
  [{ model: 'claude-sonnet-4-6', reasoningEffort: 'low', temperature: 0 }, /no temperature/],
])('%j is stopped before Anthropic refuses it', async (model, message) => {
  const chat = await chatWith({ format: 'anthropic-messages', model });
  expect((await chat.settled()).obstacles[0].message).toMatch(message);
});

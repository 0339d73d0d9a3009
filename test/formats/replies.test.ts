/** Replies as hosts really send them, and what goes back to each in the next round. */
import { expect, onTestFinished, test } from 'vitest';
import { providerError } from '../../src/formats/provider-error';
import { seal } from '../../src/request/seal';
import { recordedReply } from '../../src/request/sending/read-reply';
import { send } from '../../src/request/sending/send';
import { lengthFigures, saysTooLong } from '../../src/request/sending/too-long';
import { user } from '../support/findings';
import { modelServer } from '../support/model-server';
import { awsEvent, replyStreams } from '../support/reply-streams';
import { chatWith } from '../support/session';

const events = (...all) =>
  all.map((event) => `data: ${event === 'done' ? '[DONE]' : JSON.stringify(event)}\n\n`).join('');
const delta = (fields, finish_reason) => ({ choices: [{ delta: fields, finish_reason }] });
const read = (format, bytes) => recordedReply(format, Buffer.from(bytes));
const sum = ['calculate', { expression: '1+1' }];
const sumCall = { id: 'abcdef123', function: { name: 'calculate', arguments: '{"expression":"1+1"}' } };

async function secondRound(format, first, model) {
  const chat = await chatWith({ format, model, hold: 'never', script: [first, { text: 'Two.' }] });
  await chat.ask('Add');
  return chat.server.received[1].json;
}

test('Mistral’s thinking comes as blocks of the content, and goes back so', async () => {
  const thinking = (text) => ({ type: 'thinking', thinking: [{ type: 'text', text }] });
  const raw = events(
    delta({ content: [thinking('H')] }),
    delta({ content: [thinking('m'), { type: 'text', text: 'So' }] }),
    delta({ tool_calls: [sumCall] }, 'tool_calls'),
  );
  expect((await secondRound('openai-chat', { raw })).messages.at(-2).content).toEqual([
    thinking('Hm'),
    { type: 'text', text: 'So' },
  ]);
});

test('plain reasoning and Gemini’s extra content go back', async () => {
  const extra_content = { google: { thought_signature: 's' } };
  const raw = events(
    delta({ reasoning: 'Hm' }),
    delta({ content: 'So', extra_content }),
    delta({ tool_calls: [{ ...sumCall, extra_content }] }),
    'done',
  );
  expect((await secondRound('openai-chat', { raw })).messages.at(-2)).toMatchObject({
    reasoning: 'Hm',
    extra_content,
    tool_calls: [{ extra_content }],
  });
});

test('Gemini gets its signature back on the call that had it, and a stand-in on a call that had none', async () => {
  const signaturesAfter = async (first) =>
    (await secondRound('gemini', first, { model: 'gemini-3-pro' })).contents
      .at(-2)
      .parts.map((part) => part.thoughtSignature);
  expect(await signaturesAfter({ reasoning: 'Hm', calls: [sum, sum] })).toEqual(['signed-1', undefined]);
  expect(await signaturesAfter({ calls: [sum] })).toEqual(['skip_thought_signature_validator']);
});

test('Bedrock gets signed reasoning back, and cache points only for a model that takes them', async () => {
  const { system, messages } = await secondRound(
    'bedrock-converse',
    { reasoning: 'Hm', calls: [sum] },
    { model: 'us.anthropic.claude-sonnet-4-6' },
  );
  expect(messages[1].content[0]).toEqual({
    reasoningContent: { reasoningText: { text: 'Hm', signature: 'signed-1' } },
  });
  expect([system.at(-1), messages.at(-1).content.at(-1)]).toEqual(Array(2).fill({ cachePoint: { type: 'default' } }));
  expect(
    JSON.stringify(await secondRound('bedrock-converse', { calls: [sum] }, { model: 'meta.llama4' })),
  ).not.toContain('cachePoint');
});

test.each([
  [
    'xAI',
    {
      usage: {
        prompt_tokens: 10,
        completion_tokens: 2,
        total_tokens: 42,
        completion_tokens_details: { reasoning_tokens: 30 },
      },
    },
    { output: 32, reasoning: 30 },
  ],
  ['Groq', { x_groq: { usage: { prompt_tokens: 10, completion_tokens: 2 } } }, { input: 10, output: 2 }],
  ['DeepSeek', { usage: { prompt_tokens: 10, prompt_cache_hit_tokens: 8 } }, { cached: 8 }],
  ['Kimi', { choices: [{ usage: { prompt_tokens: 10, cached_tokens: 8 } }] }, { input: 10, cached: 8 }],
])('usage from %s is read, and [DONE] ends a reply that has no finish reason', async (_, chunk, usage) => {
  expect(await read('openai-chat', events(delta({ content: 'A' }), chunk, 'done'))).toMatchObject({
    stop: 'end',
    usage,
  });
});

test('every iteration of Claude’s is billed, and the first is the request itself', async () => {
  const iterations = [
    { type: 'compaction', input_tokens: 100, cache_read_input_tokens: 900, output_tokens: 50 },
    { type: 'message', input_tokens: 70, output_tokens: 5 },
  ];
  const raw = events(
    { type: 'message_delta', usage: { input_tokens: 70, output_tokens: 5, iterations } },
    { type: 'message_stop' },
  );
  expect((await read('anthropic-messages', raw)).usage).toMatchObject({
    input: 1070,
    firstInput: 1000,
    output: 55,
    cached: 900,
  });
});

test.each([
  [
    'gemini',
    [
      { candidates: [{ content: { parts: [{ text: 'A' }] } }] },
      { candidates: [{ content: { parts: [{ text: 'B' }] }, finishReason: 'STOP' }] },
    ],
  ],
  ['bedrock-converse', { output: { message: { content: [{ text: 'AB' }] } }, stopReason: 'end_turn' }],
  ['ollama-chat', { message: { content: 'AB' }, done: true }],
])('a %s reply that is not a stream of events is read', async (format, reply) => {
  expect(await read(format, JSON.stringify(reply))).toMatchObject({
    stop: 'end',
    outputs: [{ kind: 'text', text: 'AB' }],
  });
});

async function sent(format, ...script) {
  const server = await modelServer(...script);
  onTestFinished(server.close);
  const request = seal([user('Hi')], { model: 'm', baseUrl: server.baseUrl, format }, 9);
  return send(request, { signal: new AbortController().signal, onProgress: () => undefined });
}

test('an overloaded error is retried after message_start, and not after text', async () => {
  const overloaded =
    'event: error\ndata: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}\n\n';
  const start = replyStreams['anthropic-messages']({ text: 'Half' }, 1);
  const retried = await sent('anthropic-messages', { raw: start[0] + overloaded }, { text: 'Whole' });
  expect(retried).toMatchObject({ stop: 'end', retries: [expect.stringContaining('Overloaded')] });
  const kept = await sent('anthropic-messages', { raw: start.slice(0, 5).join('') + overloaded }, { text: 'Whole' });
  expect(kept).toMatchObject({ stop: 'failed', retries: [], outputs: [{ text: 'Half' }] });
});

test.each([
  ['cut', (bytes) => bytes.subarray(0, -5)],
  ['corrupt', (bytes) => Buffer.from(bytes).fill(0, 20, 24)],
  ['corrupt', (bytes) => Buffer.from(bytes).fill(255, 0, 4)],
])('an AWS event stream that is %s keeps what arrived, and says so', async (word, damage) => {
  const said = (text) => awsEvent('contentBlockDelta', { contentBlockIndex: 0, delta: { text } });
  const raw = Buffer.concat([said('Kept'), damage(said(' and lost'))]);
  const expected = { stop: 'failed', outputs: [{ text: 'Kept' }], error: expect.stringContaining(word) };
  expect([await sent('bedrock-converse', { raw }), await read('bedrock-converse', raw)]).toMatchObject([
    expected,
    expected,
  ]);
});

test.each([
  [{ message: 'No such model.' }, 'No such model.'],
  [{ error: 'No such model.' }, 'No such model.'],
  [[{ error: { code: 400, message: 'Bad role.' } }], 'Bad role.'],
  [{ errors: [{ message: 'Bad input.' }] }, 'Bad input.'],
  [{ message: { detail: [{ loc: ['body', 'seed'], msg: 'Not permitted' }] } }, 'body.seed: Not permitted'],
  [
    { error: { message: 'Provider error', metadata: { raw: '{"error":{"message":"Busy."}}' } } },
    'Provider error: Busy.',
  ],
  ['Bad gateway', 'Bad gateway'],
])('the reason in %j is shown', async (body, reason) => {
  expect(providerError(body).reason).toBe(reason);
  expect((await sent('openai-chat', { status: 400, body })).error).toContain(`“${reason}”`);
});

test.each([
  ['The input token count (900) exceeds the maximum number of tokens allowed (800).', 900, 800],
  ["This model's maximum prompt length is 800 but the request contains 900 tokens.", 900, 800],
  ['Prompt contains 900 tokens, too large for model with 800 maximum context length', 900, 800],
  ["The input (900 tokens) is longer than the model's context length (800 tokens).", 900, 800],
  ['Your request exceeded model token limit: 800 (requested: 900)', 900, 800],
  ['Please reduce the length of the messages. Current length is 900 while limit is 800', 900, 800],
  ['prompt token count of 900 exceeds the limit of 800', 900, 800],
  ['Input is too long for requested model.', undefined, undefined],
])('“%s” means too long', (said, tokens, limit) => {
  expect([saysTooLong(said), lengthFigures(said)]).toEqual([true, { tokens, limit }]);
});

const geminiPart = (part, finishReason) => ({ candidates: [{ content: { parts: [part] }, finishReason }] });

test('a call whose arguments Vertex streams is one call', async () => {
  const piece = (jsonPath, value) => geminiPart({ functionCall: { partialArgs: [{ jsonPath, ...value }] } });
  const stream = events(
    geminiPart({ functionCall: { name: 'plan', willContinue: true } }),
    piece('$.stops[0].city', { stringValue: 'Os' }),
    piece('$.stops[0].city', { stringValue: 'lo' }),
    piece('$.days', { numberValue: 0 }),
    geminiPart({ functionCall: {} }, 'STOP'),
  );
  expect((await read('gemini', stream)).outputs).toMatchObject([
    { name: 'plan', arguments: '{"stops":[{"city":"Oslo"}],"days":0}' },
  ]);
});

test('a Gemini stream that fails or is cut keeps what arrived, and a bare error its reason', async () => {
  const start = geminiPart({ text: 'So' });
  const bareError = JSON.stringify({ error: { code: 503, message: 'The model is overloaded.' } }, null, 2);
  const failed = { stop: 'failed', outputs: [{ text: 'So' }] };
  expect(await read('gemini', events(start) + bareError)).toMatchObject({
    ...failed,
    error: 'The model is overloaded.',
  });
  expect(await read('gemini', JSON.stringify([start, start]).slice(0, -4))).toMatchObject(failed);
});

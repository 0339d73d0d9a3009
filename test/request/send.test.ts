import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { formatIds } from '../../src/formats/formats';
import { modelSettingsSchema } from '../../src/formats/model-settings';
import { seal } from '../../src/request/seal';
import { curlCommand } from '../../src/request/sending/curl';
import { listModels } from '../../src/request/sending/list-models';
import { withSetUpAdvice } from '../../src/request/sending/failure';
import { send } from '../../src/request/sending/send';
import { folderWith } from '../support/files';
import { modelServer } from '../support/model-server';
import { awsEvent } from '../support/reply-streams';

const key = 'key-for-tests-0123456789';
const promptOf = (text) => [{ key: 'm', layer: 'message', label: 'm', author: 'you', content: { kind: 'user', text } }];

async function serverWith(...script) {
  const server = await modelServer(...script);
  onTestFinished(server.close);
  return server;
}

async function sendTo({ baseUrl }, format = 'openai-chat') {
  const progress = [];
  const request = seal(promptOf('Hi'), { model: 'm', baseUrl, format }, 100);
  const reply = await send(request, {
    key,
    signal: new AbortController().signal,
    onProgress: (each) => progress.push(each),
  });
  return { request, reply, progress };
}

const error = (status, fields) => ({ status, body: { error: fields }, headers: { 'retry-after': '0' } });

const errorEvents = {
  'bedrock-converse': awsEvent('modelStreamErrorException', { message: 'Broke' }, 'exception'),
  'ollama-chat': '{"error":"Broke"}\n',
};

describe.each(formatIds)('%s', (format) => {
  test.each([
    ['a wrong key', error(401, { message: `Incorrect API key: ${key}` }), 1, /refused the key.*a valid key.*\[key\]/],
    [
      'an unknown model',
      error(404, { message: 'No such model', code: 'model_not_found' }),
      1,
      /does not know this model/,
    ],
    ['a long prompt', error(400, { message: 'x', code: 'context_length_exceeded' }), 1, /too long.*Compact the chat/],
    [
      'a long prompt, in words',
      error(400, { message: 'prompt is too long: 9 tokens > 8 maximum' }),
      1,
      /too long.*9 tokens/,
    ],
    ['a model with no tools', error(400, { message: 'smol does not support tools' }), 1, /Switch off the Tools layer/],
    ['no credit', error(429, { message: 'x', code: 'insufficient_quota' }), 1, /out of credit/],
    ['a rate limit', error(429, { message: 'Slow down' }), 3, /limiting requests/],
    ['a server fault', error(503, 'Overloaded'), 3, /HTTP 503.*Overloaded/],
    ['a redirect', { status: 307, headers: { location: '/v2/responses' } }, 1, /redirects elsewhere/],
    ['a page that is no stream', { raw: '<html>Sign in</html>' }, 1, /not with a stream/],
    ...(format === 'bedrock-converse'
      ? []
      : [['an event that is not JSON', { raw: 'data: {oops\n\n' }, 1, /not JSON/]]),
    [
      'an error in the stream',
      { raw: errorEvents[format] ?? 'data: {"error":{"message":"Broke"}}\n\n' },
      1,
      /middle of its reply.*Broke/,
    ],
    ['a cut stream', { text: 'Half', cut: true }, 1, /cut off/],
  ])('%s gives a plain message', async (_, step, attempts, message) => {
    const server = await serverWith(step, step, step, step);
    const { reply } = await sendTo(server, format);
    expect(reply).toMatchObject({ stop: 'failed', error: expect.stringMatching(message) });
    expect(server.received).toHaveLength(attempts);
    expect(JSON.stringify(reply)).not.toContain(key);
  });
});

test.each([
  [undefined, { 'anthropic-version': '2023-06-01', 'x-api-key': key }, 'authorization'],
  ['2026-10-21', { 'anthropic-version': '2026-10-21', authorization: `Bearer ${key}` }, 'x-api-key'],
])(
  'Anthropic’s API version %s gets the key in its own header, and cached tokens count as input',
  async (apiVersion, headers, absent) => {
    const server = await serverWith({ text: 'Fine', billed: 500, cached: 400 });
    const request = seal(
      promptOf('Hi'),
      { model: 'm', baseUrl: server.baseUrl, format: 'anthropic-messages', apiVersion },
      77,
    );
    const reply = await send(request, { key, signal: new AbortController().signal, onProgress: () => undefined });
    expect(server.received[0]).toMatchObject({ headers, json: { max_tokens: 77 } });
    expect(server.received[0].headers).not.toHaveProperty(absent);
    expect(reply.usage).toMatchObject({ input: 500, cached: 400, output: 90 });
  },
);

test('a finish reason that names a fault is a failed reply', async () => {
  const server = await serverWith({ raw: 'data: {"choices":[{"finish_reason":"insufficient_system_resource"}]}\n\n' });
  expect((await sendTo(server)).reply.stop).toBe('failed');
});

test('a dead server is named', async () => {
  const server = await serverWith();
  server.close();
  expect((await sendTo(server)).reply.error).toMatch(/Could not reach 127.0.0.1:\d+ \(ECONNREFUSED\)/);
});

test('a retry is announced, recorded, and sends the same bytes', async () => {
  const server = await serverWith(error(500, { message: 'Oops' }), { text: 'Fine' });
  const { request, reply, progress } = await sendTo(server);
  expect(progress[0].retrying).toMatch(/^Retry 1 of 2 in 0 s/);
  expect(reply).toMatchObject({ stop: 'end', retries: [expect.stringContaining('Oops')], usage: { input: 100 } });
  expect(server.received.map(({ body }) => body)).toEqual([request.body, request.body]);
});

test.each([
  ['90', '90 seconds'],
  ['3600', '60 minutes'],
  ['86400', '24 hours'],
  [new Date(Date.now() + 9.5 * 86_400_000).toUTCString(), '10 days'],
])('a long Retry-After is not waited for, and is told: case %#', async (value, wait) => {
  const server = await serverWith({ ...error(429, { message: 'Slow down' }), headers: { 'retry-after': value } });
  expect((await sendTo(server)).reply.error).toContain(`It asked you to wait ${wait}.`);
  expect(server.received).toHaveLength(1);
});

test('a retry that Stop has cut short is not counted', async () => {
  const server = await serverWith({ ...error(429, { message: 'Slow down' }), headers: { 'retry-after': '50' } });
  const stopping = new AbortController();
  const request = seal([], { model: 'm', baseUrl: server.baseUrl, format: 'openai-chat' }, 9);
  const reply = await send(request, {
    signal: stopping.signal,
    onProgress: ({ retrying }) => retrying && stopping.abort(),
  });
  expect([reply.stop, reply.retries, server.received.length]).toEqual(['stopped', [], 1]);
});

test('the headers sent are those shown and the key, whatever the environment holds', async () => {
  vi.stubEnv('OPENAI_ORG_ID', 'org');
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-private: 1');
  onTestFinished(() => vi.unstubAllEnvs());
  const server = await serverWith({ text: 'Fine' });
  const { request } = await sendTo(server);
  const { headers } = server.received[0];
  expect(headers).toMatchObject({ ...request.headers, authorization: `Bearer ${key}` });
  expect(Object.keys(headers).filter((name) => /^(x-|openai)/.test(name))).toEqual([]);
});

test('a failure inside a Responses stream is a failed reply', async () => {
  const failed = { type: 'response.failed', response: { error: { code: 'context_length_exceeded', message: 'x' } } };
  const server = await serverWith({ raw: `data: ${JSON.stringify(failed)}\n\n` });
  expect((await sendTo(server, 'openai-responses')).reply.error).toMatch(/too long/);
});

test('calls with no index or id, CRLF and comments in a stream are read', async () => {
  const piece = (call) =>
    `: ping\r\n\r\ndata: ${JSON.stringify({ choices: [{ delta: { tool_calls: [{ function: call }] } }] })}\r\n\r\n`;
  const pieces = [{ name: 'a', arguments: '{"x"' }, { arguments: ':1}' }, { name: 'b', arguments: { y: 2 } }];
  const server = await serverWith({
    raw: `${pieces.map(piece).join('')}data: {"choices":[{"finish_reason":"stop"}]}\r\n\r\n`,
  });
  const { reply } = await sendTo(server);
  expect(reply).toMatchObject({
    stop: 'toolCalls',
    usage: undefined,
    outputs: [
      { name: 'a', arguments: '{"x":1}' },
      { name: 'b', arguments: '{"y":2}' },
    ],
  });
  expect(new Set(reply.outputs.map(({ callId }) => callId)).size).toBe(2);
});

test('options are sent only when set, and extra fields merge', () => {
  const bodyWith = (options) =>
    JSON.parse(seal(promptOf('Hi'), { model: 'm', baseUrl: 'http://127.0.0.1/v1', ...options }).body);
  expect(Object.keys(bodyWith({ format: 'openai-chat' }))).toEqual(['model', 'messages', 'stream', 'stream_options']);
  const options = { maxOutputTokens: 5, temperature: 0, reasoningEffort: 'low' };
  expect(bodyWith({ format: 'openai-chat', ...options, outputLimitField: 'max_tokens' })).toMatchObject({
    max_tokens: 5,
    temperature: 0,
    reasoning_effort: 'low',
  });
  const responses = bodyWith({
    format: 'openai-responses',
    ...options,
    extraBody: { reasoning: { summary: 'auto' }, store: null },
  });
  expect(responses).toMatchObject({ max_output_tokens: 5, reasoning: { effort: 'low', summary: 'auto' } });
  expect(responses).not.toHaveProperty('store');
});

test.each([
  { extraBody: { messages: [] } },
  { baseUrl: 'localhost:8080' },
  { baseUrl: 'http://me:secret@localhost/v1' },
  { apiKey: 'x' },
  { apiVersion: '2026-10-21', temperature: 1 },
])('model settings with %j are refused', (fields) =>
  expect(modelSettingsSchema.safeParse({ model: 'm', baseUrl: 'http://localhost/v1', ...fields }).success).toBe(false),
);

test('an endpoint lists its models', async () => {
  expect(await listModels({ baseUrl: (await serverWith()).baseUrl, format: 'openai-chat' }, key)).toEqual([
    { model: 'gpt-4o' },
    { model: 'scripted' },
  ]);
});

test.skipIf(process.platform === 'win32')(
  'copy as curl sends the same bytes, however long and whatever they hold',
  async () => {
    const server = await serverWith({ text: 'Fine' });
    const text = `it's $(echo x) \`y\` %s \\n é ${'long '.repeat(50_000)}`;
    const request = seal(promptOf(text), { model: 'm', baseUrl: server.baseUrl, format: 'openai-chat' });
    const script = path.join(folderWith(), 'send.sh');
    writeFileSync(script, curlCommand(request));
    await promisify(execFile)('sh', [script], { env: { PATH: process.env.PATH, API_KEY: key } });
    expect(server.received).toMatchObject([{ body: request.body, headers: { authorization: `Bearer ${key}` } }]);
  },
);

test('a failure that is shown with no button names the command that mends it, and no other does', () => {
  expect(withSetUpAdvice('Refused.', true)).toBe(
    'Refused. Run Set Up Model to change the address, the model or the key.',
  );
  expect(withSetUpAdvice('Busy.', undefined)).toBe('Busy.');
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startProxy } from '../../src/sources/proxy/proxy';
import { captureWith, chatBody } from '../support/capture';
import { token } from '../support/findings';

async function serving(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}
const roundsIn = ({ capture }) => capture.chats.flatMap(({ chat }) => chat.transcript.allRounds);
const statusOf = (url, options) =>
  once(request(url, options).end(), 'response').then(([response]) => response.resume().statusCode);

test('odd bytes and credentials reach upstream as they came, and the log has no credential or secret', async () => {
  const all = await captureWith();
  const [key, body] = [
    'sk-test-0123456789abcdef',
    `{ "model" : "gpt-4o",\n"messages":[{"role":"user","content":"caf\\u00e9 ${token}"}], "n": 1.0 }`,
  ];
  all.upstream.script[0] = () => ({ status: 401, body: { error: { message: `Bad key ${key}` } } });
  expect(
    await all.post(body, {
      path: `/chat/completions?key=${key}`,
      headers: { authorization: `Bearer ${key}`, 'x-other': 'kept' },
    }),
  ).toMatchObject({ status: 401, text: expect.stringContaining(key) });
  await all.logged();
  expect(all.upstream.received).toMatchObject([
    { body, url: `/v1/chat/completions?key=${key}`, headers: { authorization: `Bearer ${key}`, 'x-other': 'kept' } },
  ]);
  expect(readFileSync(all.capture.chats[0].chat.file, 'utf8')).not.toMatch(/0123456789abcdef|Zq3vT8nL/);
  expect(roundsIn(all)).toMatchObject([
    {
      request: { captured: { masked: [expect.stringContaining('GitHub token')] } },
      reply: { error: expect.stringContaining('HTTP 401') },
    },
  ]);
});

test('a wrong token, Host or Origin is refused, and a WebSocket is declined', async () => {
  const { address, upstream, events } = await captureWith();
  const tries = [
    [`${address}0/models`],
    [`${address}/models`, { headers: { host: 'rebound.test' } }],
    [`${address}/models`, { headers: { origin: 'https://page.test' } }],
    [`${address}/responses`, { headers: { connection: 'upgrade', upgrade: 'websocket' } }],
    [`${address}/models`],
  ];
  expect(await Promise.all(tries.map((each) => statusOf(...each)))).toEqual([403, 403, 403, 426, 200]);
  await expect
    .poll(() => events.toSorted().join())
    .toMatch(/WebSocket.*wrong token.*GET \/v1\/models passed through: HTTP 200/);
  expect(upstream.received).toEqual([]);
});

test('a reply streams as it arrives, and a client that hangs up ends the upstream call', async () => {
  let closed;
  const { url } = await serving((_, response) => {
    response.writeHead(200).write('data: {"choices":[{"delta":{"content":"Hel"}}]}\n\n');
    closed = once(response, 'close');
  });
  const all = await captureWith({ upstream: url });
  const reader = (
    await fetch(`${all.address}/chat/completions`, { method: 'POST', body: JSON.stringify(chatBody('Hi')) })
  ).body.getReader();
  expect(Buffer.from((await reader.read()).value).toString()).toContain('Hel');
  await reader.cancel();
  await Promise.all([closed, all.logged()]);
  expect(roundsIn(all)[0].reply).toMatchObject({ stop: 'stopped', outputs: [{ text: 'Hel' }] });
});

/** A zstd frame with one block that is stored as it is. */
const zstd = (text) =>
  Buffer.concat([
    Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, text.length, ((text.length << 3) | 1) & 255, text.length >> 5, 0]),
    Buffer.from(text),
  ]);

test.each([
  [
    'gzip',
    gzipSync,
    '/chat/completions',
    {
      choices: [
        {
          message: { content: 'Yes', tool_calls: [{ id: 'c', function: { name: 'f', arguments: '{}' } }] },
          finish_reason: 'tool_calls',
        },
      ],
    },
  ],
  [
    'zstd',
    zstd,
    '/messages',
    {
      content: [
        { type: 'text', text: 'Yes' },
        { type: 'tool_use', id: 'c', name: 'f', input: {} },
      ],
      stop_reason: 'tool_use',
    },
  ],
  [
    'gzip',
    gzipSync,
    '/responses',
    {
      status: 'completed',
      output: [
        { type: 'message', content: [{ text: 'Yes' }] },
        { type: 'function_call', call_id: 'c', name: 'f', arguments: '{}' },
      ],
    },
  ],
])('a %s body goes on compressed, and it and an unstreamed reply are read', async (encoding, compress, path, reply) => {
  let received;
  const { url } = await serving(async (incoming, response) => {
    received = await buffer(incoming);
    response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(JSON.stringify(reply)));
  });
  const all = await captureWith({ upstream: url });
  const body = JSON.stringify(chatBody('Hi'));
  expect(
    JSON.parse((await all.post(compress(body), { path, headers: { 'content-encoding': encoding } })).text),
  ).toEqual(reply);
  await all.logged();
  const [round] = roundsIn(all);
  expect([received, all.capture.chats[0].chat.requestOf(round.request).body]).toEqual([compress(body), body]);
  expect(round.reply).toMatchObject({ stop: 'toolCalls', outputs: [{ text: 'Yes' }, { name: 'f' }] });
});

test.each(['never', 'every'])('holding %s, what cannot be inspected is still forwarded, and said', async (hold) => {
  const { url } = await serving((incoming, response) => incoming.pipe(response));
  const plain = await captureWith({ upstream: url, hold });
  const broken = await captureWith({
    upstream: url,
    hold,
    analyst: { inspectUnsent: () => Promise.reject(new Error('A worker stopped')) },
  });
  expect([(await plain.post('not json')).text, (await broken.post('{}')).text]).toEqual(['not json', '{}']);
  await Promise.all([plain.logged(), broken.logged()]);
  expect([...plain.events, ...broken.events].join()).toMatch(/not JSON.*worker stopped/);
});

test.each([
  ['never', 'the start'],
  ['every', undefined],
])('holding %s, a body that its client gives up midway never reaches upstream whole', async (hold, start) => {
  let [arrived, whole] = [undefined, false];
  const { url } = await serving((incoming) =>
    incoming.on('data', (chunk) => (arrived = String(chunk))).on('end', () => (whole = true)),
  );
  const all = await captureWith({ hold, upstream: url });
  const client = request(`${all.address}/chat/completions`, { method: 'POST' }).on('error', () => undefined);
  await new Promise((written) => client.write('the start', written));
  await expect.poll(() => arrived).toBe(start);
  client.destroy();
  await expect.poll(() => all.events).toEqual(['A client hung up before its request was complete.']);
  expect([arrived, whole, all.capture.chats]).toEqual([start, false, []]);
});

test('a port in use is named', async () => {
  const { server } = await serving(() => undefined);
  await expect(startProxy({ port: server.address().port })).rejects.toThrow('is in use');
});

async function* slowly(text) {
  yield Buffer.from(text.slice(0, 10));
  await sleep(100);
  yield Buffer.from(text.slice(10));
}

test.each([
  ['short', () => JSON.stringify(chatBody('Hi'))],
  ['long', () => JSON.stringify(chatBody('Hello there. '.repeat(200_000)))],
  ['slow', () => slowly(JSON.stringify(chatBody('Hi')))],
])('a dead upstream is a 502 and a failed round, for a %s body', async (_, body) => {
  const { server, url } = await serving(() => undefined);
  await once(server.close(), 'close');
  const all = await captureWith({ upstream: url });
  expect(await all.post('', { body: body(), duplex: 'half' })).toMatchObject({
    status: 502,
    text: expect.stringContaining('ECONNREFUSED'),
  });
  await all.logged();
  expect(roundsIn(all)[0].reply.error).toContain('could not reach');
});

test.each([
  ['send', 'data: [DONE]'],
  ['refuse', 'event: error'],
])('a long hold is kept alive with comments, and can still %s', async (verb, ending) => {
  const all = await captureWith({ hold: 'every' });
  const timers = vi.spyOn(globalThis, 'setTimeout');
  onTestFinished(() => timers.mockRestore());
  const answer = all.post(chatBody('Hi'));
  const { refuse, send } = await all.held();
  timers.mock.calls.find(([, delay]) => delay === 240_000)[0]();
  await (verb === 'send' ? send() : refuse());
  expect(await answer).toMatchObject({ status: 200, text: expect.stringMatching(/^: held\n\n/) });
  expect((await answer).text).toContain(ending);
});

test('an upstream’s impossible status is a 502', async () => {
  const { url } = await serving(({ socket }) => socket.end('HTTP/1.1 099 Odd\r\ncontent-length: 0\r\n\r\n'));
  expect((await (await captureWith({ upstream: url })).post(chatBody('Hi'))).status).toBe(502);
});

/** In a process of its own, so that it can close while the proxy is in the middle of writing. */
const refuser = `require('net').createServer((socket) => socket.once('data', () => {
  socket.pause().write('HTTP/1.1 413 Too Large\\r\\n' + process.argv[1] + '\\r\\n\\r\\nToo large', () => process.argv[2] && socket.destroy());
})).listen(0, '127.0.0.1', function () { console.log(this.address().port); })`;

describe.each(['never', 'every'])('holding %s, an early 413 reaches the client and the log', (hold) => {
  test.each([
    ['closes at once', ['content-length: 9', 'close']],
    ['gives no length', ['connection: close', 'close']],
    ['only stops reading', ['content-length: 9']],
  ])('when the upstream %s', async (_, args) => {
    const upstream = spawn(process.execPath, ['-e', refuser, ...args]);
    onTestFinished(() => void upstream.kill());
    const all = await captureWith({
      hold,
      upstream: `http://127.0.0.1:${Number(await once(upstream.stdout, 'data'))}`,
    });
    const body = JSON.stringify(chatBody('Hi')) + ' '.repeat(8e6);
    for (let round = 0; round < 3; round++) {
      const answer = all.post(body);
      if (hold === 'every') await (await all.held()).send();
      expect(await answer).toEqual({ status: 413, text: 'Too large' });
      await all.logged();
    }
    expect(roundsIn(all).map(({ reply }) => reply.error)).toEqual(Array(3).fill('HTTP 413: Too large'));
  });
});

test.each([
  ['requests', 20e6, 0, 4],
  ['replies', 2, 20e6, 4],
])(
  'while large %s wait to be logged, new requests wait unread, and none is dropped',
  async (_, asked, answered, fit) => {
    let arrived = 0;
    const { url } = await serving(async (incoming, response) => {
      arrived++;
      await buffer(incoming);
      response.end(Buffer.alloc(answered));
    });
    const [events, logging] = [[], []];
    const proxy = await startProxy({
      onlyWatches: () => true,
      onEvent: (message) => events.push(message),
      onCall: () => new Promise((logged) => logging.push(logged)),
    });
    onTestFinished(() => {
      for (const logged of logging) logged();
      return proxy.close();
    });
    const post = async () => {
      const response = await fetch(`${proxy.addressOf(url)}/responses`, { method: 'POST', body: Buffer.alloc(asked) });
      await response.arrayBuffer();
      return response.status;
    };
    for (let count = 0; count < fit; count++) await post();
    const late = [post(), post()];
    await expect.poll(() => events).toEqual([expect.stringContaining('wait their turn')]);
    await sleep(100);
    expect(arrived).toBe(fit);
    for (const logged of logging) logged();
    expect(await Promise.all(late)).toEqual([200, 200]);
    expect([logging.length, events.length]).toEqual([fit + 2, 1]);
  },
);

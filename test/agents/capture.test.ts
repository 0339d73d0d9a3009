import { once } from 'node:events';
import { createServer, request as post } from 'node:http';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Chat } from '../../src/rounds/chat';
import { agents, runAgent, words } from '../support/agents';
import { captureCli } from '../support/cli';
import { folderWith } from '../support/files';
import { modelServer } from '../support/model-server';

/** Stands between a client and the proxy, to know what the client sent. */
async function tap(address) {
  const sent = [];
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    sent.push(body.toString());
    const { host: _host, ...headers } = request.headers;
    post(address + request.url, { method: request.method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    )
      .on('error', () => response.destroy())
      .end(body);
  }).listen(0, '127.0.0.1');
  server.on('upgrade', (_, socket) => socket.end('HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n'));
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { sent, url: `http://127.0.0.1:${server.address().port}` };
}

const sdk = {
  program: process.execPath,
  runs: () => [[path.resolve('test/support/sdk-program.mjs')]],
  call: ['clock', {}],
  rules: null,
};

test.each([...Object.entries(agents), ['OpenAI', sdk]])(
  '%s runs two rounds through the proxy',
  async (client, agent) => {
    const { rules = 'AGENTS.md', call } = agent;
    const root = folderWith({ 'a.txt': 'Alpha', [rules ?? 'b.txt']: '# Rules\n\nNever use semicolons.\n' });
    const steps = [{ calls: [call] }, { text: 'Hello, Ada.' }];
    const upstream = await modelServer(({ tools }) => (tools?.length ? steps.shift() : { text: 'A title' }));
    onTestFinished(upstream.close);
    const out = path.join(folderWith(), 'chat.jsonl');
    const capture = captureCli(root, ['--upstream', upstream.baseUrl.replace('/v1', ''), '--json', '--out', out]);
    const { sent, url } = await tap(await capture.address());
    expect(await runAgent(agent, { openai: `${url}/v1`, anthropic: url, gemini: url }, root)).toContain('Hello, Ada.');

    const reports = (await capture.stop()).lines
      .slice(1)
      .map((line) => JSON.parse(line))
      .filter(({ aside }) => !aside);
    const labelsIn = ({ layers }, id) =>
      layers.find(({ layer }) => layer === id)?.parts.map(({ label }) => label) ?? [];
    expect(upstream.received.map(({ body }) => body).sort()).toEqual(sent.filter(Boolean).sort());
    expect(reports).toMatchObject([
      { client, round: 1, stop: 'toolCalls' },
      { client, round: 2, stop: 'end', chat: reports[0].chat },
    ]);
    for (const report of reports) {
      expect(labelsIn(report, 'message')).toEqual([words]);
      if (rules)
        expect([labelsIn(report, 'instructions').includes(rules), report.instructions]).toEqual([
          true,
          [{ source: rules, state: 'whole' }],
        ]);
    }
    const chat = await Chat.open(out);
    expect(chat.transcript.turns.map(({ request }) => sent.includes(chat.requestOf(request).body))).toEqual([
      true,
      true,
    ]);
  },
);

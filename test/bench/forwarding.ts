/** The delay that a hop adds to a 400 KB request. The client, the hop and the upstream are a process each. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { sourceText } from '../support/large';

const servers = {
  upstream: () => (incoming, response) =>
    incoming
      .resume()
      .on('end', () => response.end('data: {"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}\n\n')),
  bare: (upstream) => (incoming, response) =>
    incoming.pipe(
      request(upstream + incoming.url, { method: 'POST', headers: incoming.headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      ),
    ),
};

export async function listen(name, upstream) {
  const server = createServer(servers[name](upstream)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  console.log(`http://127.0.0.1:${server.address().port}`);
}

/** Medians of 200 growing rounds, `pause` milliseconds apart. The three ways take turns. */
export async function delays(pause, out) {
  const children = [];
  const started = async (...args) => {
    children.push(spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] }));
    return String((await once(children.at(-1).stdout, 'data'))[0]).trim();
  };
  const direct = await started(process.argv[1], '--listen', 'upstream');
  const ways = [
    direct,
    await started(process.argv[1], '--listen', 'bare', direct),
    await started('dist/cli.js', 'capture', '--upstream', direct, '--out', out),
  ];
  const source = sourceText();
  const messages = Array.from({ length: 96 }, (_, index) => ({
    role: index % 2 ? 'assistant' : 'user',
    content: source.slice(index * 4000, (index + 1) * 4000),
  }));
  const times = ways.map(() => []);
  for (let round = 0; round < 230; round++) {
    messages.push({ role: 'user', content: `Round ${round}` });
    const body = Buffer.from(JSON.stringify({ model: 'gpt-4o', stream: true, messages }));
    for (const [index, url] of ways.entries()) {
      if (pause) await sleep(pause);
      const before = performance.now();
      await buffer((await once(request(`${url}/chat/completions`, { method: 'POST' }).end(body), 'response'))[0]);
      if (round >= 30) times[index].push(performance.now() - before);
    }
  }
  await Promise.all(children.map((child) => child.kill() && once(child, 'exit')));
  const [none, bare, ours] = times.map((each) => each.sort((a, b) => a - b)[100]);
  return { none, bare, ours };
}

/** The peak memory of `capture` while 16 clients send as fast as they are answered. Linux only: it reads /proc. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { sourceText } from '../support/large';

/** `growing` requests of 1 MB share all but their last message, and `unrelated` ones nothing. `small` ones are of 1 KB. */
export async function flood(kind, requests, out) {
  const started = (...args) => spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const upstream = started(process.argv[1], '--listen', 'upstream');
  const direct = String((await once(upstream.stdout, 'data'))[0]).trim();
  const capture = started('dist/cli.js', 'capture', '--upstream', direct, '--out', out);
  const lines = createInterface(capture.stdout);
  const [address] = await once(lines, 'line');
  let [sent, logged, peak] = [0, 0, 0];
  lines.on('line', () => {
    logged++;
    peak = highWaterMark(capture.pid) ?? peak;
  });
  const source = sourceText();
  const bodyOf = (number) => {
    const [count, length] = kind === 'small' ? [2, 500] : [100, 9600];
    const messages = Array.from({ length: count }, (_, index) => ({
      role: index % 2 ? 'assistant' : 'user',
      content: `${kind === 'growing' ? '' : number} ${source.slice(index * length, (index + 1) * length)}`,
    }));
    return JSON.stringify({ model: 'gpt-4o', messages: [...messages, { role: 'user', content: `Round ${number}` }] });
  };
  async function client() {
    while (sent < requests) {
      const posted = request(`${address}/chat/completions`, { method: 'POST' }).end(bodyOf(sent++));
      await buffer((await once(posted, 'response'))[0]);
    }
  }
  const before = performance.now();
  await Promise.all(Array.from({ length: 16 }, client));
  await Promise.all([capture, upstream].map((child) => child.kill() && once(child, 'close')));
  return { logged, peak, seconds: (performance.now() - before) / 1000 };
}

/** Gives nothing once the process has ended. */
function highWaterMark(pid) {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  } catch {
    return undefined;
  }
}

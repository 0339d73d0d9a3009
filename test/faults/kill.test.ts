import { build } from 'esbuild';
import fc from 'fast-check';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { forNode } from '../../scripts/bundling.mjs';
import { digestOf } from '../../src/request/request';
import { Chat } from '../../src/rounds/chat';
import { analyst } from '../../src/sources/analyst';
import { folderWith } from '../support/files';
import { modelServer } from '../support/model-server';

/** Kills it some milliseconds after so many acknowledged writes, and gives the ids of all that were. */
async function killed(script, args, [writes, delay]) {
  const child = fork(script, args, { serialization: 'advanced', stdio: ['ignore', 'pipe', 'inherit', 'ipc'] });
  child.on('message', async ({ id, method, args }) =>
    child.send({ id, value: await analyst[method](...args) }, () => undefined),
  );
  let printed = '';
  child.stdout.on('data', (data) => {
    if ((printed += data).split('\n').length > writes) setTimeout(() => child.kill('SIGKILL'), delay);
  });
  expect((await once(child, 'close'))[1]).toBe('SIGKILL');
  return printed.split('\n').slice(0, -1);
}

test('killed 200 times, a chat keeps all that was acknowledged, and nothing is sent or run twice', async () => {
  const script = path.join(folderWith(), 'victim.cjs');
  await build({ ...forNode, entryPoints: ['test/faults/victim.ts'], outfile: script });
  const points = fc.sample(fc.noBias(fc.tuple(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 0, max: 12 }))), {
    seed: 9,
    numRuns: 200,
  });
  const caught = { streaming: 0, running: 0 };
  for (let first = 0; first < points.length; first += 10) {
    let made = 0;
    const create = () => ['create_file', { path: `f${made++}`, text: 'x' }];
    const server = await modelServer(({ messages }) =>
      messages.length % 3 ? { text: 'Making.', calls: [create(), create()] } : { text: 'Done.' },
    );
    onTestFinished(server.close);
    const root = folderWith({ 'ran.txt': '' });
    for (const point of points.slice(first, first + 10)) {
      const acknowledged = await killed(script, [root, server.baseUrl], point);
      const chat = await Chat.open(path.join(root, 'chat.jsonl'));
      const { allRounds } = chat.transcript;
      expect([chat.damagedLines, acknowledged.filter((id) => !chat.isWritten(id))]).toEqual([[], []]);
      // Each body that the server got uses up one request of the log.
      const logged = allRounds.map(({ request }) => chat.requestOf(request).digest);
      expect(
        server.received.filter(
          ({ body }) => !logged.includes(digestOf(body)) || !logged.splice(logged.indexOf(digestOf(body)), 1),
        ),
      ).toEqual([]);
      const ran = readFileSync(path.join(root, 'ran.txt'), 'utf8').split('\n').slice(0, -1);
      const started = allRounds.flatMap((round) =>
        [...round.ran].map((index) => JSON.parse(round.outputs[index].arguments).path),
      );
      expect([ran, ran.filter((name) => !started.includes(name))]).toEqual([[...new Set(ran)], []]);
      const last = allRounds.at(-1);
      if (!last.reply) caught.streaming++;
      else if (last.ran.size > last.results.size) caught.running++;
    }
  }
  expect(Math.min(caught.streaming, caught.running)).toBeGreaterThan(10);
});

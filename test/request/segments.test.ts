import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { formatIds } from '../../src/formats/formats';
import { assumedModel } from '../../src/formats/presets';
import { inspect } from '../../src/inspection/inspect';
import { digestOf } from '../../src/request/request';
import { seal } from '../../src/request/seal';
import { bodyBytes, hashInTurns, parsedBody, segmented } from '../../src/request/segments';
import { inWorker } from '../../src/threads/in-worker';
import { called, doc, said, system, tool, user } from '../support/findings';

test.each(formatIds)(
  'in %s, what is parsed from the segments is what the bytes say, and the digest is theirs',
  (format) => {
    const text = fc.string({ unit: fc.constantFrom(...'a1"\\\n é😀', '\ud83d', '\ude00', '\0') });
    const property = fc.property(text, text, text, text, (a, b, c, d) => {
      const parts = [system(a), tool('t', b), doc(b), user(c), said(d), ...called('t', { a }, d)];
      const request = seal(parts, { model: 'm', format, baseUrl: 'http://127.0.0.1' }, 9);
      const { body } = request;
      expect([parsedBody(request).json, request.digest, bodyBytes(request)]).toEqual([
        JSON.parse(body),
        digestOf(body),
        Buffer.byteLength(body),
      ]);
      expect(JSON.stringify(JSON.parse(body))).toBe(body);
    });
    fc.assert(property, { seed: 1 });
  },
);

test('a digest that is read while it is being worked out in turns is that of the whole body', async () => {
  const parts = Array.from({ length: 200 }, (_, index) => doc(`${index} é `.repeat(20_000), `${index}.md`));
  const request = seal(parts, assumedModel, 9);
  const hashing = hashInTurns(request);
  const early = request.digest;
  await hashing;
  expect([early, request.digest]).toEqual(Array(2).fill(digestOf(request.body)));
});

test('a worker that is sent only what changed gives the inspections that a fresh one would', async () => {
  const worker = inWorker('./dist/worker.js', { incremental: ['inspectUnsent'] });
  onTestFinished(worker.dispose);
  const parts = [system('Be brief.'), tool('t'), doc('One'), doc('Two', 'b.md'), user('Why?')];
  const requests = parts.map((_, index) => seal(parts.toSpliced(index, 1), assumedModel, 9));
  const asked = () => Promise.all(requests.map((request) => worker.inspectUnsent(segmented(request), { reserve: 0 })));
  const expected = await Promise.all(requests.map((request) => inspect({ ...request }, { reserve: 0 })));
  expect(await asked()).toEqual(expected);
  worker.dispose();
  expect(await asked()).toEqual(expected);
});

import fc from 'fast-check';
import { get_encoding } from 'tiktoken';
import { expect, onTestFinished, test } from 'vitest';
import { formatIds } from '../../src/formats/formats';
import { assumedModel } from '../../src/formats/presets';
import { changesBetween } from '../../src/inspection/changes';
import { inspect } from '../../src/inspection/inspect';
import { partsOf, sumOfTokens } from '../../src/inspection/inspection';
import { tokensOfPart } from '../../src/inspection/measure';
import { windowOf } from '../../src/models/catalogue';
import { seal } from '../../src/request/seal';
import { inWorker } from '../../src/threads/in-worker';

const window = { reserve: 0 };
const requestOf = (...texts) =>
  seal(
    texts.map((text, index) => ({
      key: `p${index}`,
      layer: 'documents',
      label: 'd',
      author: 'a',
      content: { kind: 'user', text },
    })),
    assumedModel,
  );

test('rows add up to the count of the whole field, and each part shows its own text', async () => {
  const plain = get_encoding('o200k_base');
  const text = fc.string({ unit: fc.constantFrom(...'ab .\n/}😀é', '<|endoftext|>') });
  const property = fc.asyncProperty(fc.array(text, { minLength: 1 }), async (texts) => {
    const request = requestOf(...texts);
    const [documents] = (await inspect(request, window)).layers;
    expect(documents.tokens).toBe(plain.encode_ordinary(texts.join('\n\n')).length);
    expect(documents.parts.map((part) => part.text)).toEqual(texts);
    const tokens = await Promise.all(documents.parts.map(({ key }) => tokensOfPart(request, key)));
    expect(tokens.map(({ length }) => length)).toEqual(documents.parts.map((part) => part.tokens));
    expect(tokens.flat().join('')).toBe(texts.join('\n\n'));
  });
  await fc.assert(property, { seed: 1 });
});

test('the inspector reads the body, not what it was made from', async () => {
  const request = requestOf('made');
  const inspection = await inspect({ ...request, body: request.body.replace('made', 'really sent') }, window);
  expect(partsOf(inspection)[0]).toMatchObject({ text: 'really sent', tokens: 2 });
});

test.each(formatIds)('reading %s never fails, and an unknown block makes the count partial', async (format) => {
  const read = (json) => inspect({ format, body: JSON.stringify(json), url: '', headers: {}, labels: [] }, window);
  const odd = fc.oneof(
    fc.jsonValue(),
    fc.array(
      fc.record({ role: fc.jsonValue(), content: fc.jsonValue(), parts: fc.jsonValue(), tool_calls: fc.jsonValue() }),
    ),
  );
  const property = fc.asyncProperty(odd, odd, async (messages, tools) => {
    const inspection = await read({
      model: 'gpt-4o',
      messages,
      input: messages,
      contents: messages,
      tools,
      toolConfig: { tools },
    });
    expect(sumOfTokens(partsOf(inspection))).toBe(inspection.tokens);
  });
  await fc.assert(property, { seed: 1 });
  const messages = [{ role: 'user', content: [{ type: 'hologram' }], parts: [{ hologram: {} }] }];
  expect((await read({ model: 'gpt-4o', messages, input: messages, contents: messages })).accuracy).toBe('partial');
});

test('the changes between two requests add up to the difference of their totals', async () => {
  const [before, after] = await Promise.all([
    inspect(requestOf('same', 'old', 'gone'), window),
    inspect(requestOf('same', 'a new one'), window),
  ]);
  const changes = changesBetween(before, after);
  expect(changes.map(({ key, kind }) => [key, kind])).toEqual([
    ['p2', 'removed'],
    ['p1', 'edited'],
  ]);
  expect(changes.reduce((sum, { delta }) => sum + delta, 0)).toBe(after.tokens - before.tokens);
});

test.each([
  [{}, undefined, { size: 1_050_000, reserve: 16_000 }],
  [{ window: 8000 }, undefined, { size: 8000, reserve: 2000 }],
  [{ window: 8000 }, 100, { size: 8000, reserve: 100 }],
  [{ maxOutputTokens: 50_000 }, 100, { size: 1_050_000, reserve: 50_000 }],
  [{ model: 'deepseek-r1:8b', baseUrl: 'http://localhost:11434/v1' }, undefined, { size: undefined, reserve: 16_000 }],
  [{ model: 'nobody-knows' }, undefined, { size: undefined, reserve: 16_000 }],
])('the window for %j with a configured reserve of %s', (options, reserve, expected) => {
  expect(windowOf({ ...assumedModel, ...options }, reserve)).toEqual(expected);
});

test('the worker gives the same inspection, and starts again after it has ended', async () => {
  const analyst = inWorker('./dist/worker.js');
  onTestFinished(analyst.dispose);
  const request = requestOf('some text');
  const lost = analyst.inspect(request, window);
  analyst.dispose();
  await expect(lost).rejects.toThrow(/worker stopped/);
  expect(await analyst.inspect(request, window)).toEqual(await inspect(request, window));
});

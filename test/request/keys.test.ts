import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatIds } from '../../src/formats/formats';
import { changesBetween } from '../../src/inspection/changes';
import { inspect } from '../../src/inspection/inspect';
import { partsInOrder } from '../../src/inspection/inspection';
import { markOf } from '../../src/request/request';
import { seal } from '../../src/request/seal';
import { arrived } from '../support/bodies';
import { called, tool, user } from '../support/findings';

const window = { reserve: 0 };
const isReal = ({ kind }) => kind !== 'recounted';

function bodyOf(format, messages) {
  if (format === 'openai-responses') return { model: 'gpt-4o', instructions: 'Be brief.', input: messages };
  if (format === 'anthropic-messages') return { model: 'claude-sonnet-4-5', system: 'Be brief.', messages };
  return { model: 'gpt-4o', messages: [{ role: 'system', content: 'Be brief.' }, ...messages] };
}

/** The inspections of some rounds of one chat. */
async function roundsOf(format, ...histories) {
  let request;
  const inspections = [];
  for (const messages of histories) {
    request = await arrived(bodyOf(format, messages), request);
    inspections.push(await inspect(request, window));
  }
  return inspections;
}

const alternating = (texts, first = 0) =>
  texts.map((content, index) => ({ role: (first + index) % 2 ? 'assistant' : 'user', content }));
const keysOf = (inspection) => partsInOrder(inspection).map(({ key }) => key);
const summaryOf = (before, after) =>
  changesBetween(before, after)
    .filter(isReal)
    .map(({ kind, label }) => `${kind} ${label}`);

/** Uses nothing of the new request but the parts that the changes name as added or edited. */
function applied(changes, before, after) {
  const part = (inspection, key) => partsInOrder(inspection).find((each) => each.key === key);
  const changeOf = new Map(changes.map((change) => [change.key, change]));
  const current = (key) => part(['added', 'edited'].includes(changeOf.get(key)?.kind) ? after : before, key);
  const keys = keysOf(before).filter(
    (key) => changeOf.get(key)?.kind !== 'removed' && changeOf.get(key)?.to === undefined,
  );
  for (const { key, to } of changes) if (to !== undefined) keys.splice(to, 0, key);
  return keys.map(current);
}

const sentence = (seed) => Array.from({ length: 12 }, (_, index) => markOf(`${seed} ${index}`).slice(0, 5)).join(' ');
const steps = fc.array(
  fc.record({ verb: fc.constantFrom('drop', 'insert', 'move', 'edit'), at: fc.nat(), to: fc.nat() }),
  { maxLength: 5 },
);

function played(messages, script) {
  const now = [...messages];
  for (const [number, { verb, at, to }] of script.entries()) {
    const index = at % now.length;
    if (verb === 'insert')
      now.splice(index, 0, { role: to % 2 ? 'assistant' : 'user', content: sentence(`new ${number}`) });
    if (verb === 'edit') now[index] = { ...now[index], content: `${now[index].content} (edit${number})` };
    if (verb === 'drop') now.splice(index, 1);
    if (verb === 'move') now.splice(to % now.length, 0, ...now.splice(index, 1));
  }
  return now;
}

describe.each(formatIds)('%s', (format) => {
  async function changesFor(texts, script) {
    const messages = alternating(texts);
    const [before, after] = await roundsOf(format, messages, played(messages, script));
    const changes = changesBetween(before, after);
    const said = (parts) => parts.map(({ key, role, text }) => [key, role, text]);
    expect(said(applied(changes, before, after))).toEqual(said(partsInOrder(after)));
    expect(new Set(keysOf(after)).size).toBe(keysOf(after).length);
    expect(changes.reduce((sum, { delta }) => sum + delta, before.tokens)).toBe(after.tokens);
    return changes.filter(isReal);
  }

  test('Changes makes the new request of the old, with no more changes than were made', async () => {
    const property = fc.asyncProperty(fc.integer({ min: 12, max: 24 }), steps, async (length, script) => {
      const texts = Array.from({ length }, (_, index) => sentence(index));
      expect((await changesFor(texts, script)).length).toBeLessThanOrEqual(script.length);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test('so it does where many messages have the same text', async () => {
    const texts = fc.array(fc.option(fc.constantFrom('OK', 'Go on'), { freq: 2 }), { minLength: 12, maxLength: 24 });
    const property = fc.asyncProperty(texts, steps, async (repeated, script) => {
      const changes = await changesFor(
        repeated.map((text, index) => text ?? sentence(index)),
        script,
      );
      // Nothing says which of two equal texts was the one moved, and among several changes a wrong guess costs one more.
      expect(changes.length).toBeLessThanOrEqual(script.length + (script.length > 2 ? 1 : 0));
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test('dropping the first 2 of 21 messages is 2 changes', async () => {
    const messages = alternating(Array.from({ length: 21 }, (_, index) => `Message ${index}`));
    expect(summaryOf(...(await roundsOf(format, messages, messages.slice(2))))).toEqual([
      'removed Message 0',
      'removed Message 1',
    ]);
  });
});

test('a window that slides over messages from one template removes and adds, and edits nothing', async () => {
  const texts = Array.from(
    { length: 7 },
    (_, index) => `Answer from the context that follows, and be brief: case${index}`,
  );
  const [before, after] = await roundsOf('openai-chat', alternating(texts.slice(0, 5)), alternating(texts.slice(2)));
  expect(
    changesBetween(before, after)
      .filter(isReal)
      .map(({ kind }) => kind),
  ).toEqual(['removed', 'removed', 'added', 'added']);
});

test('a key lasts through an edit and the rounds after it, and equal texts have a key each', async () => {
  const histories = [
    ['OK', 'Hello there', 'OK'],
    ['OK', 'Something else', 'OK'],
    ['OK', 'Something else', 'OK', 'Hello there', 'OK'],
  ];
  const [first, second, third] = (await roundsOf('openai-chat', ...histories.map((texts) => alternating(texts)))).map(
    keysOf,
  );
  expect([second, third.slice(0, 4), new Set(third).size]).toEqual([first, first, 6]);
});

test('of equal texts, the oldest is the one that was dropped', async () => {
  const messages = alternating(['OK', 'One', 'OK', 'Two', 'OK']);
  const [before, after] = (await roundsOf('openai-chat', messages, messages.slice(2))).map(keysOf);
  expect(after).toEqual(before.toSpliced(1, 2));
});

test('a result that the program shortens keeps its key, and a tool keeps its own when it moves', async () => {
  const tools = ['a', 'b', 'c'].map((name) => tool(name));
  const [call, result] = called('a', {}, 'A long output');
  const bodyWith = (parts) =>
    seal(parts, { model: 'gpt-4o', format: 'openai-chat', baseUrl: 'http://127.0.0.1' }, 9).body;
  const first = await arrived(bodyWith([...tools, user('Hi'), call, result]));
  const cleared = { ...result, content: { ...result.content, text: '[cleared]' } };
  const second = await arrived(bodyWith([...tools.slice(1), tools[0], user('Hi'), call, cleared]), first);
  expect(summaryOf(await inspect(first, window), await inspect(second, window))).toEqual(['moved a', 'edited a']);
});

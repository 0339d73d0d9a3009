import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatIds } from '../../src/formats/model-settings';
import { withChoices } from '../../src/inspection/foreign';
import { inspect } from '../../src/inspection/inspect';
import { partsOf } from '../../src/inspection/inspection';
import { fingerprint } from '../../src/request/redact';
import { seal } from '../../src/request/seal';
import { readRequests } from '../../src/sources/files/bodies';
import { called, token, tool, user } from '../support/findings';

/** Each change is `[the start of a label, false or a new text]`. */
async function changed(body, changes, more = []) {
  const [request] = readRequests(typeof body === 'string' ? body : JSON.stringify(body));
  const { prompt, targets } = await withChoices(request, [], []);
  const choices = changes.map(([label, text]) => {
    const target = targets.get(prompt.find((part) => part.label.startsWith(label)).key);
    return text === false ? { kind: 'switch', target, on: false } : { kind: 'edit', target, text };
  });
  const result = await withChoices(request, [...choices, ...more], []);
  return {
    ...result,
    json: JSON.parse(result.request.body),
    parts: partsOf(await inspect(result.request, { reserve: 0 })),
  };
}

test('only the edited ranges change, whatever the client’s spacing and escapes', async () => {
  const body = (tools, rules, key) =>
    `{"model": "gpt-4o", "n": 1.0, "tools": [ ${tools} ],\n "messages": [{"role": "system", "content": "caf\\u00e9\\/\\n${rules}\\n\\u00e9 ${key}"}, {"role": "user", "content": "Hi"}]}`;
  const [a, b, c] = ['a', 'b', 'c'].map((name) => `{"function": {"name": "${name}"}, "type": "function"}`);
  const rules = '<project_instructions path=\\"/w/AGENTS.md\\">Long</project_instructions>';
  const { request, parts } = await changed(
    body(`${a} , ${b}, ${c}`, rules, token),
    [
      ['a', false],
      ['AGENTS.md', '"Short"'],
    ],
    [{ kind: 'redact', fingerprint: fingerprint(token) }],
  );
  expect(request.body).toBe(body(`${b}, ${c}`, '\\"Short\\"', '[redacted]'));
  expect(parts.filter(({ role }) => role === 'system').map(({ layer, text }) => [layer, text])).toEqual([
    ['system', 'café/\n'],
    ['system', '\né [redacted]'],
    ['instructions', '"Short"'],
  ]);
});

test('with the last tool go its namespace, its item and the choice among tools', async () => {
  const group = { type: 'namespace', name: 'n', tools: [{ type: 'function', name: 'a' }] };
  const ask = { role: 'user', content: 'Hi' };
  expect(
    (
      await changed({ input: [{ type: 'additional_tools', tools: [group] }, ask], tool_choice: 'auto' }, [
        ['a', false],
        ['Hi', 'Ho'],
      ])
    ).json,
  ).toEqual({ input: [{ ...ask, content: 'Ho' }] });
});

test('a result in several blocks is edited as one, and its image stays', async () => {
  const image = { type: 'image', source: { data: 'AAAA' } };
  const body = (content) => ({
    model: 'claude-sonnet-4-5',
    messages: [{ role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c', content }] }],
  });
  expect(
    (
      await changed(body([{ type: 'text', text: 'One' }, image, { type: 'text', text: 'Two' }]), [
        ['Tool result', 'Less'],
      ])
    ).json,
  ).toEqual(body([{ type: 'text', text: 'Less' }, image]));
});

test('signed thinking cannot be edited, and a change before it asks the provider to drop it', async () => {
  const thought = { role: 'assistant', content: [{ type: 'thinking', thinking: 'Hm', signature: 's' }] };
  const body = {
    model: 'claude-opus-5-5',
    system: 'S',
    thinking: { type: 'adaptive' },
    messages: [{ role: 'user', content: 'Hi' }, thought],
  };
  const [same, edited] = [await changed(body, []), await changed(body, [['Hi', 'Ho']])];
  expect([same.dropsThinking, same.prompt.map(({ label }) => label)]).toEqual([false, ['S', 'Hi']]);
  expect([
    edited.json.messages[1],
    edited.json.thinking.block_binding,
    edited.request.headers['anthropic-beta'],
  ]).toEqual([thought, { prefix_mismatch_behavior: 'drop_block' }, 'thinking-binding-controls-2026-08-01']);
});

test('any switches and edits leave a valid request that shows what was chosen', async () => {
  const change = fc.oneof(
    fc.constant(undefined),
    fc.constant(false),
    fc.string({ unit: 'grapheme', minLength: 1 }).map((text) => `"${text}\\`),
  );
  const labels = ['ta', 'tb', 'tc', 'Hi', 'tb “x”'];
  const property = fc.asyncProperty(
    fc.constantFrom(...formatIds),
    fc.array(change, { minLength: 5, maxLength: 5 }),
    async (format, wanted) => {
      const { body } = seal(
        [tool('ta'), tool('tb'), tool('tc'), user('Hi'), ...called('tb', { a: 'x' }, 'Out')],
        { model: 'gpt-4o', format, baseUrl: 'http://127.0.0.1' },
        9,
      );
      const { json, parts } = await changed(
        body,
        labels.map((label, index) => [label, wanted[index]]).filter(([, each]) => each !== undefined),
      );
      const kept = labels.slice(0, 3).filter((_, index) => wanted[index] !== false);
      expect(json.tools?.map((each) => (each.function ?? each).name)).toEqual(kept.length ? kept : undefined);
      expect(parts.filter(({ tool }) => tool).map(({ label }) => label)).toEqual(kept);
      const texts = ['message', 'toolResults'].map((id) => parts.find(({ layer }) => layer === id).text);
      expect(texts).toEqual(
        ['Hi', 'Out'].map((text, index) => (wanted[index + 3] ?? text) || '[The user left this out.]'),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

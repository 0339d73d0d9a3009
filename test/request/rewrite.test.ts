import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatIds } from '../../src/formats/formats';
import { inspect } from '../../src/inspection/inspect';
import { partsOf } from '../../src/inspection/inspection';
import { isSwitchedOff } from '../../src/request/part';
import { fingerprint } from '../../src/request/redact';
import { amended } from '../../src/request/rewrite';
import { seal } from '../../src/request/seal';
import { analyst } from '../../src/sources/analyst';
import { arrived } from '../support/bodies';
import { called, token, tool, user } from '../support/findings';

const placeholder = '[The user left this out.]';

/** Each change is `[the start of a label, false or a new text]`. */
async function changed(body, changes, more = []) {
  const request = await arrived(body);
  const { prompt } = await analyst.withChoices(request, [], []);
  const choices = changes.map(([label, text]) => {
    const target = prompt.find((part) => part.label.startsWith(label)).key;
    return text === false ? { kind: 'switch', target, on: false } : { kind: 'edit', target, text };
  });
  const result = await analyst.withChoices(request, [...choices, ...more], []);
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
  expect([same.notice, same.prompt.map(({ label }) => label)]).toEqual([undefined, ['S', 'Hi']]);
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
    async (format, given) => {
      // On Bedrock the tool that was called has no switch.
      const wanted = format === 'bedrock-converse' ? given.with(1, undefined) : given;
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
      const tools = json.toolConfig?.tools ?? json.tools?.flatMap((each) => each.functionDeclarations ?? each);
      expect(tools?.map((each) => (each.function ?? each.toolSpec ?? each).name)).toEqual(
        kept.length ? kept : undefined,
      );
      expect(parts.filter(({ tool }) => tool).map(({ label }) => label)).toEqual(kept);
      const texts = ['message', 'toolResults'].map((id) => parts.find(({ layer }) => layer === id).text);
      // In some formats a conversation must open with the user. A call always needs its result.
      const question = /anthropic|gemini|bedrock/.test(format) ? placeholder : '';
      expect(texts).toEqual([(wanted[3] ?? 'Hi') || question, (wanted[4] ?? 'Out') || placeholder]);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

const asked = (content) => ({ role: 'user', content });
const answered = (content) => ({ role: 'assistant', content });
const block = (text) => ({ type: 'text', text });
const thinking = { type: 'thinking', thinking: 'Hm', signature: 's' };
const reasoning = { type: 'reasoning', id: 'rs', summary: [] };
const reminder = { role: 'system', content: 'Go on.' };
const breakpoint = { cache_control: { type: 'ephemeral' } };
const calls = [{ id: 'c', function: { name: 'f', arguments: '{}' } }];
const chat = (...messages) => ({ model: 'gpt-4o', messages });
const claude = (...messages) => ({ model: 'claude-sonnet-4-5', messages });

test.each([
  ['a message', chat(asked('X'), answered('A'), asked('B')), chat(answered('A'), asked('B'))],
  ['a system message', chat({ role: 'system', content: 'X' }, asked('B')), chat(asked('B'))],
  ['one block of two', chat(asked([block('X'), block('B')])), chat(asked([block('B')]))],
  [
    'the words beside a call',
    chat({ ...answered('X'), tool_calls: calls }),
    chat({ role: 'assistant', tool_calls: calls }),
  ],
  ['the only message', chat(asked('X')), chat(asked(placeholder))],
  [
    'a result',
    chat({ role: 'tool', tool_call_id: 'c', content: 'X' }),
    chat({ role: 'tool', tool_call_id: 'c', content: placeholder }),
  ],
  ['the system field', { ...claude(asked('B')), system: [block('X')] }, claude(asked('B'))],
  ['a turn in the middle', claude(asked('A'), answered('X'), asked('B')), claude(asked('A'), asked('B'))],
  [
    'the opening turn',
    claude(asked('X'), answered('A'), asked('B')),
    claude(asked(placeholder), answered('A'), asked('B')),
  ],
  [
    'the closing turn',
    claude(asked('A'), answered('B'), asked('X')),
    claude(asked('A'), answered('B'), asked(placeholder)),
  ],
  ['the second of two closing turns', claude(asked('A'), asked('X')), claude(asked('A'))],
  [
    'what follows thinking',
    claude(asked('A'), answered([thinking, block('X')])),
    claude(asked('A'), answered([thinking, block(placeholder)])),
  ],
  [
    'the turn before a system message',
    claude(asked('A'), answered('B'), asked('X'), reminder, answered('C'), asked('D')),
    claude(asked('A'), answered('B'), asked(placeholder), reminder, answered('C'), asked('D')),
  ],
  [
    'the turn after a system message',
    claude(asked('A'), reminder, answered('X'), asked('D')),
    claude(asked('A'), reminder, answered(placeholder), asked('D')),
  ],
  [
    'a block with a cache breakpoint',
    claude(asked([block('A'), { ...block('X'), ...breakpoint }])),
    claude(asked([{ ...block('A'), ...breakpoint }])),
  ],
  ['the instructions', { instructions: 'X', input: 'B' }, { input: 'B' }],
  ['the whole input', { instructions: 'A', input: 'X' }, { instructions: 'A', input: placeholder }],
  ['an item', { input: [asked('A'), answered([block('X')])] }, { input: [asked('A')] }],
  ['the item after reasoning', { input: [reasoning, answered('X')] }, { input: [reasoning, answered(placeholder)] }],
  [
    'a section',
    chat({ role: 'system', content: 'A\n<env>X</env>' }, asked('B')),
    chat({ role: 'system', content: 'A\n' }, asked('B')),
  ],
])('leaving out %s removes it, unless the request would be invalid', async (_, body, expected) => {
  const request = await arrived(body);
  const { key } = partsOf(await inspect(request, { reserve: 0 })).find(({ text }) => text.includes('X'));
  const result = await analyst.withChoices(request, [{ kind: 'switch', target: key, on: false }], []);
  expect(JSON.parse(result.request.body)).toEqual(expected);
  const parts = partsOf(await inspect(result.request, { reserve: 0 })).filter(({ layer }) => layer !== 'framing');
  expect(parts.filter(isSwitchedOff).map((part) => part.key)).toEqual([key]);
  expect(parts.map((part) => part.key).sort()).toEqual(request.labels.map((label) => label.key).sort());
});

test('a tool that has no description is given one', async () => {
  const body = (definition) => ({ ...chat(asked('Hi')), tools: [{ type: 'function', function: definition }] });
  expect((await changed(body({ name: 'f' }), [['f', 'Finds.']])).json).toEqual(
    body({ name: 'f', description: 'Finds.' }),
  );
});

const geminiWith = (tools) => ({ contents: [{ role: 'user', parts: [{ text: 'Hi' }] }], tools });
const functionDeclarations = [{ name: 'X' }];
const point = { cachePoint: { type: 'default' } };
const converse = (content, more) => ({
  modelId: 'us.anthropic.claude-sonnet-4-6',
  messages: [asked(content)],
  ...more,
});
const specs = (...tools) => ({
  toolConfig: { tools: tools.map((name) => (name === point ? point : { toolSpec: { name } })) },
});
const pdf = { document: { format: 'pdf', name: 'A', source: { bytes: 'AAAA' } } };
const [X, A, B] = ['X', 'A', 'B'].map((text) => ({ text }));

test.each([
  [
    'a function beside a tool of Google’s',
    geminiWith([{ functionDeclarations, googleSearch: {} }]),
    geminiWith([{ googleSearch: {} }]),
  ],
  ['the one function of an entry that is in no list', geminiWith({ functionDeclarations }), geminiWith()],
  ['a text with the first cache point', converse([X, point, B]), converse([B])],
  ['a text between two cache points', converse([A, point, X, point, B]), converse([A, point, B])],
  ['a text whose cache point can mark the one before', converse([A, X, point, B]), converse([A, point, B])],
  ['a tool with a cache point', converse([B], specs('X', point, 'b')), converse([B], specs('b'))],
  ['the only text beside a document', converse([X, pdf]), converse([{ text: placeholder }, pdf])],
])('Gemini and Bedrock stay valid without %s', async (_, body, expected) => {
  expect((await changed(body, [['X', false]])).json).toEqual(expected);
});

test('on Bedrock too, a change asks Claude to drop the thinking that no longer matches', async () => {
  const signed = { reasoningContent: { reasoningText: { text: 'Hm', signature: 's' } } };
  const messages = [asked([X]), answered([signed, A]), asked([B])];
  const { request } = await changed({ modelId: 'us.anthropic.claude-opus-5-5', messages }, [['X', 'Y']]);
  expect(JSON.parse(amended(request).request.body).additionalModelRequestFields).toEqual({
    thinking: { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } },
    anthropic_beta: ['thinking-binding-controls-2026-08-01'],
  });
});

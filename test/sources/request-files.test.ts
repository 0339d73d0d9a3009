import { expect, test } from 'vitest';
import { inspect } from '../../src/inspection/inspect';
import { partsOf } from '../../src/inspection/inspection';
import { readRequests } from '../../src/sources/files/bodies';

const hi = [{ role: 'user', content: 'Hi' }];
const body = JSON.stringify({ model: 'gpt-4o', messages: hi });

test.each([
  [{ model: 'gpt-4o', messages: hi }, 'openai-chat'],
  [{ model: 'claude-opus-5', messages: hi }, 'anthropic-messages'],
  [{ model: 'claude-opus-5', messages: [{ role: 'system', content: 'Be brief.' }, ...hi] }, 'openai-chat'],
  [{ anthropic_version: 'bedrock-2023-05-31', messages: hi }, 'anthropic-messages'],
  [{ model: 'gpt-5', input: 'Hi' }, 'openai-responses'],
  [{ custom_id: '1', body: { input: 'Hi' } }, 'openai-responses'],
  [{ model: 'text-embedding-3-small', input: 'Hi' }, 'unknown'],
  [{ requests: [{ params: { system: 'x', messages: hi } }] }, 'anthropic-messages'],
  [[{ input: 'Hi' }], 'openai-responses'],
  [[1, 2], 'unknown'],
])('%j is %s', (json, format) => expect(readRequests(JSON.stringify(json, null, 2))).toMatchObject([{ format }]));

test('JSON Lines gives one request a line, whatever the line ends', () => {
  expect(readRequests(`\r\n${body}\r\n\r\n${body}`).map((request) => request.body)).toEqual([body, body]);
});

test.each([
  ['', /empty/],
  ['hello', /not JSON: invalid symbol at line 1, column 1/],
  ['{\n  "model": "x",\n}', /not JSON: .* at line 3, column 1/],
  [body.slice(0, 50), /cut short at line 1/],
  [`${body}\n${body}\n${body.slice(0, -1)}`, /cut short at line 3/],
  ['['.repeat(257), /deeper than 256/],
  [' '.repeat(64 * 1024 * 1024 + 1), /over the limit of 64 MB/],
])('bad input %# is refused with its place', (text, message) => expect(() => readRequests(text)).toThrow(message));

test('brackets inside strings are no nesting', () => {
  expect(readRequests(JSON.stringify({ input: `"${'['.repeat(300)}` }))).toHaveLength(1);
});

test('an unknown format is shown raw, and is not counted as zero', async () => {
  const inspection = await inspect(readRequests('{"contents": []}')[0], { reserve: 0 });
  expect([inspection.accuracy, partsOf(inspection)[0].text]).toEqual(['partial', '{"contents": []}']);
});

test('tools are found wherever the format puts them, and layers follow from roles', async () => {
  const tool = (name) => ({ type: 'function', name, parameters: {} });
  const input = [
    { role: 'developer', content: 'Be brief.' },
    { type: 'additional_tools', tools: [tool('late')] },
    { role: 'user', content: 'Earlier' },
    { type: 'function_call', call_id: '1', name: 'late', arguments: '{}' },
    { type: 'function_call_output', call_id: '1', output: 'ok' },
    ...hi,
  ];
  const layersOf = async (json) => {
    const { layers } = await inspect(readRequests(JSON.stringify(json))[0], { reserve: 0 });
    return Object.fromEntries(layers.map(({ layer, parts }) => [layer, parts.map(({ label }) => label)]));
  };
  expect(await layersOf({ input, tools: [{ type: 'namespace', tools: [tool('inner')] }] })).toMatchObject({
    system: ['Be brief.'],
    tools: ['inner', 'late'],
    conversation: ['Earlier', 'late'],
    toolResults: ['late'],
    message: ['Hi'],
  });
  expect((await layersOf({ messages: hi, functions: [{ name: 'old' }] })).tools).toEqual(['old']);
});

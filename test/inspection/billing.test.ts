import fc from 'fast-check';
import { get_encoding } from 'tiktoken';
import { describe, expect, test } from 'vitest';
import { imageTokens } from '../../src/inspection/billing/beyond-text';
import { renderFormat, renderTool } from '../../src/inspection/billing/openai/schema';
import { noChecks, withFindings } from '../../src/inspection/findings/check';
import { inspect } from '../../src/inspection/inspect';
import { partsOf } from '../../src/inspection/inspection';
import { familyOf } from '../../src/models/billing';
import { seal } from '../../src/request/seal';
import { readRequests } from '../../src/sources/files/bodies';
import { png } from '../support/png';

const read = (body) => inspect(readRequests(JSON.stringify(body))[0], { reserve: 0 });
const encoding = get_encoding('o200k_base');
const count = (text) => encoding.encode_ordinary(text).length;
const user = (content) => ({ role: 'user', content });
const framing = (inspection, label) => partsOf(inspection).find((part) => part.label === label)?.tokens;

test.each([
  ['gpt-4o', 8, 'exact'],
  ['openai/gpt-5.4-mini', 7, 'exact'],
  ['ft:gpt-4o-mini-2024-07-18:team::x1', 8, 'exact'],
  ['gpt-6-luna', 7, 'estimate'],
  ['claude-sonnet-4-5-20250929', 8, 'exact'],
  ['llama3', 8, 'estimate'],
])('"Hi" to %s is %i tokens, %s', async (model, tokens, accuracy) => {
  expect(await read({ model, messages: [user('Hi')] })).toMatchObject({ tokens, accuracy });
});

test.each([
  ['us.anthropic.claude-opus-4-1-20250805-v1:0', 'Claude 4 and 4.1'],
  ['anthropic/claude-sonnet-4.5', 'Claude Sonnet 4.5'],
  ['claude-opus-5-6', 'later Claude models'],
  ['gpt-oss:20b', 'other models'],
  ['someone/gpt-4o-distill-llama:8b', 'other models'],
  ['claude-opus-4-9', 'later Claude models'],
  ['gpt-5.10', 'GPT-6 and later'],
])('%s is of the family %s', (model, name) => expect(familyOf(model).name).toBe(name));

test('a tool is rendered as a type, with comments, limits, defaults and nested objects', () => {
  const schema = {
    $defs: {
      Stop: {
        type: 'object',
        properties: { at: { type: 'integer' }, next: { $ref: '#/$defs/Stop' } },
        required: ['at'],
      },
    },
    properties: {
      mode: { title: 'Mode', description: 'How to go', enum: ['foot', 'bus'], default: 'bus' },
      seats: { type: 'integer', minimum: 1 },
      stops: { type: 'array', items: { $ref: '#/$defs/Stop' } },
    },
    required: ['stops'],
  };
  expect(renderTool({ name: 'plan', description: ' Plans a trip.\n\n  Slowly. ', schema }).text).toBe(
    [
      '// Plans a trip.\n//\n// Slowly.',
      'type plan = (_: {',
      '// Mode\n//\n// How to go',
      'mode?: "foot" | "bus", // default: "bus"',
      '// minimum: 1',
      'seats?: number,',
      'stops: Array<{ at: number, next?: any }>,',
      '}) => any;\n\n',
    ].join('\n'),
  );
});

test('references that double at each step do not make the rendering explode', () => {
  const step = (index) => ({
    type: 'object',
    properties: { a: { $ref: `#/$defs/${index + 1}` }, b: { $ref: `#/$defs/${index + 1}` } },
  });
  const schema = { ...step(-1), $defs: { ...Array.from({ length: 60 }, (_, index) => step(index)) } };
  expect(renderTool({ name: 'f', description: '', schema }).text.length).toBeLessThan(100_000);
});

test('a response format loses its bookkeeping, but not a property of the same name', () => {
  const schema = {
    properties: { required: { type: 'string', maxLength: 3, description: 'é' } },
    required: ['required'],
  };
  expect(renderFormat({ name: 'r', description: '', schema }).text).toBe(
    '# Response Formats\n\n## r\n\n{"properties":{"required":{"type":"string","description":"\\u00e9"}}}',
  );
});

test('parallel calls are billed as one wrapped call and one list of results', async () => {
  const call = (id) => ({ id, function: { name: 'f', arguments: '{ "a": 1 }' } });
  const results = ['1', '2'].map((id) => ({ role: 'tool', tool_call_id: id, content: 'x\ny' }));
  const { tokens } = await read({
    model: 'gpt-4o',
    messages: [user('Hi'), { role: 'assistant', tool_calls: [call('1'), call('2')] }, ...results],
  });
  const use = '{"recipient_name":"functions.f","parameters":{"a":1}}';
  expect(tokens).toBe(8 + 20 + count(`{"tool_uses":[${use},${use}]}`) + count('["x\\ny", "x\\ny"]'));
});

test('parallel results that hold JSON are billed as if written again, with spaces', async () => {
  const call = (id) => ({ id, function: { name: 'f', arguments: '{}' } });
  const results = ['{\n "2":1.0,"1":"a, b:c"}', '7'].map((content, id) => ({
    role: 'tool',
    tool_call_id: `${id}`,
    content,
  }));
  const { tokens } = await read({
    model: 'gpt-4o',
    messages: [user('Hi'), { role: 'assistant', tool_calls: [call('0'), call('1')] }, ...results],
  });
  const use = '{"recipient_name":"functions.f","parameters":{}}';
  expect(tokens).toBe(8 + 20 + count(`{"tool_uses":[${use},${use}]}`) + count('[{"2": 1.0, "1": "a, b:c"}, "7"]'));
});

test('in Responses to GPT-4o, a lone call that OpenAI has stored costs 3 more', async () => {
  const added = async (ids, more) => {
    const inputWith = (id) => [
      user('Hi'),
      ...ids.map((call_id) => ({ type: 'function_call', id, call_id, name: 'f', arguments: '{}' })),
      ...ids.map((call_id) => ({ type: 'function_call_output', call_id, output: 'x' })),
    ];
    const [stored, bare] = await Promise.all(
      ['fc_1', undefined].map((id) => read({ model: 'gpt-4o', input: inputWith(id), ...more })),
    );
    return stored.tokens - bare.tokens;
  };
  expect([await added(['a']), await added(['a', 'b']), await added(['a'], { store: false })]).toEqual([3, 0, 0]);
});

describe.each([
  ['gpt-4o', 'openai-chat'],
  ['gpt-4o', 'openai-responses'],
  ['gpt-5.4', 'openai-chat'],
  ['gpt-6-luna', 'openai-responses'],
  ['claude-sonnet-4-5', 'anthropic-messages'],
])('%s in %s', (model, format) => {
  const inspectWith = (tools) => {
    const contents = [
      { kind: 'system', text: 'Be brief.' },
      ...tools.map((tool) => ({ kind: 'tool', ...tool })),
      { kind: 'user', text: 'Hi' },
    ];
    const prompt = contents.map((content, id) => ({
      key: `${id}`,
      layer: content.kind === 'tool' ? 'tools' : 'system',
      label: 'x',
      author: 'a',
      content,
    }));
    return inspect(seal(prompt, { model, format, baseUrl: 'http://127.0.0.1/v1' }, 9), { reserve: 0 });
  };

  test('switching a tool off lowers the total by its count, and the last takes the preamble too', async () => {
    const tool = fc.record({
      name: fc.constantFrom('a', 'get_time', 'Look'),
      description: fc.constantFrom('', 'Does it.', 'Two\nlines', '/path'),
      parameters: fc.constantFrom(
        {},
        { properties: { a: { type: 'string' } } },
        { properties: { b: { description: 'B', enum: [1] } } },
      ),
    });
    const property = fc.asyncProperty(fc.array(tool, { minLength: 1, maxLength: 4 }), fc.nat(), async (tools, pick) => {
      const index = pick % tools.length;
      const [before, after] = await Promise.all([inspectWith(tools), inspectWith(tools.toSpliced(index, 1))]);
      const own = before.layers.find(({ layer }) => layer === 'tools').parts[index].tokens;
      expect(before.tokens - after.tokens).toBe(own + (tools.length === 1 ? framing(before, 'Tool preamble') : 0));
    });
    await fc.assert(property, { seed: 1 });
  });
});

test.each([
  ['gpt-4o', 1024, 1024, 'high', 765],
  ['gpt-4o', 2048, 4096, 'high', 1105],
  ['gpt-4o', 4096, 8192, 'low', 85],
  ['gpt-4o-mini', 640, 480, '', 14_167],
  ['gpt-4.1-mini', 640, 480, '', 488],
  ['gpt-5-mini', 640, 480, '', 361],
  ['claude-haiku-4-5', 540, 360, '', 263],
  ['claude-sonnet-5', 2356, 1530, '', 4678],
])('an image for %s of %i by %i at detail "%s" is %i tokens', (model, width, height, detail, tokens) => {
  expect(imageTokens(familyOf(model).images, { width, height }, detail)).toBe(tokens);
});

test('an image of any size is shrunk to the patch budget', () => {
  const side = fc.integer({ min: 1, max: 100_000 });
  const rule = familyOf('claude-haiku-4-5').images;
  fc.assert(
    fc.property(side, side, (width, height) => imageTokens(rule, { width, height }) <= rule.most + rule.markers),
    { seed: 1 },
  );
});

const image = (url) => [user([{ type: 'image_url', image_url: { url } }])];
test.each([
  ['Image', { model: 'gpt-4o', messages: image('https://example.com/a.png') }],
  ['Image', { model: 'llava', messages: image(`data:image/png;base64,${png(8, 8).toString('base64')}`) }],
  ['input_audio', { model: 'gpt-4o', messages: [user([{ type: 'input_audio' }])] }],
  ['input_file', { model: 'gpt-5', input: [user([{ type: 'input_file', file_id: 'f' }])] }],
  ['previous_response_id', { model: 'gpt-5', input: 'Hi', previous_response_id: 'r' }],
  ['web_search', { model: 'gpt-5', input: 'Hi', tools: [{ type: 'web_search' }] }],
  ['Reasoning', { model: 'gpt-5', input: [user('Hi'), { type: 'reasoning', encrypted_content: 'x' }] }],
  ['input', { model: 'gpt-4o', instructions: 'Hi', input: { a: 1 } }],
  ['messages[0]', { model: 'gpt-4o', messages: [{ role: 'constructor', parts: ['Hi'] }] }],
  ['document', { model: 'claude-opus-5', messages: [user([{ type: 'document', source: {} }])] }],
])('%s is named, and makes the count partial', async (name, body) => {
  expect(await read(body)).toMatchObject({
    accuracy: 'partial',
    basis: expect.arrayContaining([`Not counted: ${name}.`]),
  });
});

test('many references to one long description are not rendered many times', async () => {
  const properties = Object.fromEntries(
    Array.from({ length: 6000 }, (_, index) => [`p${index}`, { $ref: '#/$defs/long' }]),
  );
  const parameters = { properties, $defs: { long: { type: 'string', description: 'word '.repeat(20_000) } } };
  expect(
    (await read({ model: 'gpt-4o', input: 'Hi', tools: [{ type: 'function', name: 'f', parameters }] })).accuracy,
  ).toBe('partial');
});

test('a prompt within GPT-5’s window but over its input limit does not fit', async () => {
  const [request] = readRequests(JSON.stringify({ model: 'gpt-5', input: 'word '.repeat(280_000) }));
  const inspection = await inspect(request, { size: 400_000, reserve: 16_000 });
  expect(withFindings({ inspection }, noChecks).findings[0].message).toContain('272,000');
});

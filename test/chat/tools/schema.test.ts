import { Validator } from '@cfworker/json-schema';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withAcceptedSchema } from '../../../src/chat/tools/schema/adapt';

const toolWith = (parameters) => ({ name: 't', description: '', parameters, run: async (input) => input });
const adapted = (parameters) => withAcceptedSchema(toolWith(parameters));
const object = (properties, more) => ({ type: 'object', properties, ...more });
const fits = (value, schema) => new Validator(structuredClone(schema), '2020-12').validate(value).valid;
const text = { type: 'string' };

test.each([
  object({}),
  object({ 'a.b-c_9': text, list: { type: 'array', items: {} }, either: { anyOf: [text, { not: text }] } }),
  // Neither an input's name nor a value is a keyword.
  object({ anyOf: text, type: { enum: ['array'] }, shape: { default: { type: 'array', properties: { 'a b': 1 } } } }),
])('%j needs nothing, and is not touched', (parameters) => {
  const tool = toolWith(parameters);
  expect(withAcceptedSchema(tool)).toBe(tool);
});

test.each([
  (list) => object({ list }),
  (list) => object({ deep: { type: 'array', items: object({ list }) } }),
  (list) => object({ maybe: { anyOf: [list, { type: 'null' }] } }),
  (list) => object({ list: { $ref: '#/$defs/list' } }, { $defs: { list } }),
  (list) => object({}, { additionalProperties: list }),
  (list) => object({ list: { ...list, type: ['array', 'null'] } }),
])('an array gets items wherever it stands (%#)', (around) => {
  expect(adapted(around({ type: 'array' }))).toMatchObject({
    parameters: around({ type: 'array', items: {} }),
    notes: ['schema adapted for providers: items added to an array'],
  });
});

test.each([
  [
    { items: [text], additionalItems: false },
    { prefixItems: [text], items: {}, maxItems: 1 },
  ],
  [
    { items: [text], additionalItems: text },
    { prefixItems: [text], items: text },
  ],
  [
    { prefixItems: [text], items: false },
    { prefixItems: [text], items: {}, maxItems: 1 },
  ],
  [{ items: true }, { items: {} }],
])('the items %j become one schema', (given, expected) => {
  const { parameters } = adapted(object({ list: { type: 'array', ...given } }));
  expect(parameters.properties.list).toEqual({ type: 'array', ...expected });
});

test.each([
  [{}, object({})],
  [{ type: 'object' }, object({})],
  [{ type: ['object', 'null'], properties: { a: text } }, object({ a: text })],
  [object({ a: text }, { enum: [{ a: 'x' }], not: { required: ['b'] } }), object({ a: text })],
  [object({ a: text, b: text }, { oneOf: [{ required: ['a'] }, { required: ['b'] }] }), object({ a: text, b: text })],
  [
    { allOf: [object({ a: text }, { required: ['a'] }), { anyOf: [object({ b: text }), object({ c: text })] }] },
    object({ a: text, b: text, c: text }, { required: ['a'] }),
  ],
  [
    { oneOf: ['add', 'drop'].map((verb) => object({ do: { const: verb }, [verb]: text }, { required: ['do', verb] })) },
    object({ do: { anyOf: [{ const: 'add' }, { const: 'drop' }] }, add: text, drop: text }, { required: ['do'] }),
  ],
  [
    { $ref: '#/$defs/a', $defs: { a: object({ a: text }, { allOf: [{ $ref: '#/$defs/a' }] }) } },
    object({ a: text }, { $defs: expect.anything() }),
  ],
])('the root %j becomes one object', (given, expected) => {
  const { parameters, notes } = adapted(given);
  expect([parameters, notes.length]).toEqual([expected, 1]);
});

test('a reference still leads to its schema, though that was renamed or stood in a merged branch', () => {
  const { parameters } = adapted({
    anyOf: [object({ 'a/b c': text }), object({ same: { $ref: '#/anyOf/0/properties/a~1b%20c' } })],
  });
  expect([fits({ same: 'x' }, parameters), fits({ same: 1 }, parameters)]).toEqual([true, false]);
});

test('any names are sent as distinct ones that fit, and come back as they were, at any depth', async () => {
  const name = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.string({ minLength: 65 }),
    fc.constantFrom('at<', 'at>', 'at_', '', '__proto__'),
  );
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(name), async (names) => {
      const each = (keys, value) => Object.fromEntries(keys.map((key) => [key, value]));
      const row = object(each(names, text), { required: names });
      const tool = adapted(object({ rows: { type: 'array', items: row } }));
      const { properties, required } = tool.parameters.properties.rows.items;
      expect(required.filter((key) => !/^[a-zA-Z0-9_.-]{1,64}$/.test(key))).toEqual([]);
      expect(Object.keys(properties).sort()).toEqual(required.toSorted());
      expect(await tool.run({ rows: [each(required, 'x')] })).toEqual({ rows: [each(names, 'x')] });
    }),
  );
});

test('a new name gives way to an input that has it already', async () => {
  const [taken] = Object.keys(adapted(object({ 'ids[]': text })).parameters.properties);
  const tool = adapted(object({ 'ids[]': text, [taken]: text }));
  const [renamed] = Object.keys(tool.parameters.properties);
  expect(await tool.run({ [renamed]: 'a', [taken]: 'b' })).toEqual({ 'ids[]': 'a', [taken]: 'b' });
});

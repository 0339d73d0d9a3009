import { expect, test } from 'vitest';
import { partsOf } from '../../src/inspection/inspection';
import { loadTokenizer } from '../../src/tokens/vocabularies';
import { analysedBody } from '../support/inspected';

const { total } = await loadTokenizer('claude_3');
const count = (text) => total(text).tokens;
const user = (content) => ({ role: 'user', content });
const reply = (content) => ({ role: 'assistant', content });
const text = (words) => ({ type: 'text', text: words });
const call = (id, input = {}) => ({ type: 'tool_use', id, name: 'look', input });
const result = (id, content, more) => ({ type: 'tool_result', tool_use_id: id, content, ...more });
const tools = [{ name: 'look', description: 'Looks — once', input_schema: { type: 'object', properties: {} } }];
const billed = (more, ...messages) =>
  analysedBody({ model: 'claude-sonnet-4-5', max_tokens: 9000, messages: [user('Hi'), ...messages], ...more });
const tokensOf = async (...args) => (await billed(...args)).tokens;

const tag = (name, inside, named) =>
  `<${['antml', name].join(':')}${named ? ` name="${named}"` : ''}>${inside}</${['antml', name].join(':')}>`;
const invoke = (inputs = '') => `${tag('invoke', `\n${inputs}`, 'look')}\n`;
const calls = (...invokes) => `\n\n${tag('function_calls', `\n${invokes.join('')}`)}`;
const opening = '\n\nHuman: Hi\n\nAssistant:';

// ctok's counts of this message.
test.each([
  ['claude-3-5-haiku-latest', 10],
  ['claude-opus-4-6', 10],
  ['claude-opus-4-7', 15],
  ['claude-opus-4-8', 10],
])('one message to %s is %i tokens', async (model, tokens) => {
  expect(await billed({ model, messages: [user('hello, world\n')] })).toMatchObject({ tokens, accuracy: 'exact' });
});

test.each([
  ['a reply and a question', [reply('Yes.\n'), user([text('A'), text('b')])], ' Yes.\n\n\nHuman: Ab\n\nAssistant:'],
  ['a prefill', [reply('{')], ' {'],
  [
    'a call and its result',
    [reply([text('Wait.'), call('a', { path: 'a b', lines: [1, 2] })]), user([result('a', 'Found')])],
    ` Wait.${calls(invoke(`${tag('parameter', 'a b', 'path')}\n${tag('parameter', '[1, 2]', 'lines')}\n`))}\n<function_results>Found</function_results>\n\n`,
  ],
  [
    'an error, and then a question',
    [reply([call('a')]), user([result('a', 'No', { is_error: true }), text('Why?')])],
    `${calls(invoke())}\n<function_results>\n<error>No</error>\n</function_results>\n\nHuman: Why?\n\nAssistant:`,
  ],
  [
    'parallel calls',
    [reply([call('a'), call('b')]), user([result('a', '1'), result('b', '1')]), reply('Done')],
    `${calls(invoke(), invoke())}\n<function_results>\n${'<result>\n<name>look</name>\n<output>1</output>\n</result>\n'.repeat(2)}</function_results>\n\nDone`,
  ],
])('%s is billed as one text', async (_, messages, rest) => {
  expect(await tokensOf({ system: 'Be brief.\n' }, ...messages)).toBe(1 + count(`Be brief.\n${opening}${rest}`));
});

test('the Tools tab has a tool as the model reads it, and that is what it costs', async () => {
  const { toolText, tokens } = await billed({ tools });
  expect(toolText).toBe(
    '<function>{"description": "Looks \\u2014 once", "name": "look", "parameters": {"properties": {}, "type": "object"}}</function>\n',
  );
  expect(tokens).toBe(8 + 496 + count(toolText));
});

test.each([
  ['a system prompt', { system: 'Be' }, 2],
  ['Claude Code’s note to the API', { system: [text('x-anthropic-billing-header: v=1;'), text('Be')] }, 2],
  [
    'that note joined to a prompt',
    { system: 'x-anthropic-billing-header:\nBe' },
    1 + count('x-anthropic-billing-header:\nBe'),
  ],
  ['any tool', { tool_choice: { type: 'any' } }, 92],
  ['a named tool', { tool_choice: { type: 'tool', name: 'look' } }, 92 + count('="look">')],
  ['one call at a time', { tool_choice: { type: 'auto', disable_parallel_tool_use: true } }, -208],
  ['a budget for thinking', { thinking: { type: 'enabled', budget_tokens: 2000 } }, 30],
  ['a deferred tool', { tools: [...tools, { ...tools[0], name: 'later', defer_loading: true }] }, 0],
])('beside tools, %s adds its tokens', async (_, more, added) => {
  expect((await tokensOf({ tools, ...more })) - (await tokensOf({ tools }))).toBe(added);
});

test.each([
  ['exact', '', { tools }, [reply([call('a')]), user([result('a', 'x')])]],
  ['estimate', 'what the provider adds for tools', { tools, model: 'claude-opus-4-7' }, []],
  ['estimate', 'in several pieces', { tools }, [reply([call('a')]), user([result('a', [text('x'), text('y')])])]],
  ['estimate', 'an output schema', { output_config: { format: { schema: { type: 'object' } } } }, []],
  ['exact', '', { messages: [user(Array.from({ length: 25 }, () => text('says hello ')))] }, []],
  ['estimate', 'a tool’s examples', { tools: [{ ...tools[0], input_examples: [{ a: 1 }] }] }, []],
  ['estimate', 'clear old results', { context_management: { edits: [{ type: 'clear_tool_uses_20250919' }] } }, []],
  ['estimate', 'no model of this name', { model: 'claude-sonnet-4-5-qwen-distill' }, []],
  ['estimate', 'No bills are recorded', { model: 'claude-opus-5-6' }, []],
  ['estimate', 'names no model', { model: undefined, anthropic_version: 'bedrock-2023-05-31' }, []],
])('a count is %s only where bills cover it: %s', async (accuracy, reason, more, messages) => {
  const inspection = await billed(more, ...messages);
  expect([inspection.accuracy, inspection.basis.join(' ')]).toEqual([accuracy, expect.stringContaining(reason)]);
  expect(partsOf(inspection).filter(({ tokens }) => tokens < 0)).toEqual([]);
});

test('a request costs the same at Anthropic, Vertex, Bedrock and OpenRouter', async () => {
  const [{ name, description, input_schema: schema }] = tools;
  const messages = [user('Hi'), reply([call('a', { n: 1 })]), user([result('a', 'Found')])];
  const body = { system: 'Be brief.', tools, messages, max_tokens: 9 };
  const atVertex = 'https://aiplatform.googleapis.com/v1/projects/p/locations/global/publishers/anthropic/models';
  const all = await Promise.all([
    analysedBody({ ...body, model: 'claude-sonnet-4-5' }),
    analysedBody(body, { url: `${atVertex}/claude-sonnet-4-5@20250929:streamRawPredict` }),
    analysedBody({
      modelId: 'eu.anthropic.claude-sonnet-4-5-20250929-v1:0',
      system: [{ text: 'Be brief.' }],
      toolConfig: { tools: [{ toolSpec: { name, description, inputSchema: { json: schema } } }] },
      messages: [
        user([{ text: 'Hi' }]),
        reply([{ toolUse: { toolUseId: 'a', name, input: { n: 1 } } }]),
        user([{ toolResult: { toolUseId: 'a', content: [{ text: 'Found' }] } }]),
      ],
    }),
    analysedBody({
      model: 'anthropic/claude-4.5-sonnet',
      tools: [{ type: 'function', function: { name, description, parameters: schema } }],
      messages: [
        { role: 'system', content: 'Be brief.' },
        user('Hi'),
        { role: 'assistant', tool_calls: [{ id: 'a', function: { name, arguments: '{"n":1}' } }] },
        { role: 'tool', tool_call_id: 'a', content: 'Found' },
      ],
    }),
  ]);
  expect(all.map(({ tokens }) => tokens)).toEqual(Array(4).fill(all[0].tokens));
  expect(all.map(({ accuracy }) => accuracy)).toEqual(['exact', 'estimate', 'exact', 'estimate']);
});

test.each(['claude-sonnet-4-5@20250929', 'anthropic/claude-sonnet-4.5', 'claude-sonet-4-5'])(
  'under the name %s, a count is an estimate whose range holds the count for Anthropic’s own name',
  async (model) => {
    const own = await billed({ tools });
    const { accuracy, range } = await billed({ tools, model });
    expect([own.accuracy, accuracy]).toEqual(['exact', 'estimate']);
    expect([range[0] <= own.tokens, own.tokens <= range[1]]).toEqual([true, true]);
  },
);

import { describe, expect, test } from 'vitest';
import { analysedBody } from '../support/inspected';
import { png } from '../support/png';

const user = (content) => ({ role: 'user', content });
const model = (content, more) => ({ role: 'assistant', content, ...more });
const text = (words, more) => ({ type: 'text', text: words, ...more });
const hi = user('Hi');
const object = (properties, more) => ({ type: 'object', properties, ...more });
const closed = (properties) => object(properties, { required: Object.keys(properties), additionalProperties: false });
const string = { type: 'string' };
const image = (width = 1) => png(width, 1).toString('base64');

const chat = (more, ...messages) => ({ model: 'gpt-4o', messages: messages.length ? messages : [hi], ...more });
const chatTool = (parameters, strict) => ({
  tools: [{ type: 'function', function: { name: 'f', parameters, strict } }],
});
const chatCall = (id = 'c') => model(null, { tool_calls: [{ id, function: { name: 'f', arguments: '{}' } }] });
const chatResult = (id = 'c') => ({ role: 'tool', tool_call_id: id, content: 'Out' });
const chatImage = (type) => [{ type: 'image_url', image_url: { url: `data:${type};base64,${image()}` } }];

const responses = (more, ...input) => ({ model: 'gpt-5', input: input.length ? input : [hi], ...more });
const reasoning = { type: 'reasoning', id: 'rs', summary: [], encrypted_content: 'e' };
const item = (id = 'c') => ({ type: 'function_call', call_id: id, name: 'f', arguments: '{}' });
const output = (id = 'c') => ({ type: 'function_call_output', call_id: id, output: 'Out' });

const claude = (more, ...messages) => ({
  model: 'claude-sonnet-4-5',
  max_tokens: 4000,
  messages: messages.length ? messages : [hi],
  ...more,
});
const claudeTool = (schema, strict) => ({ tools: [{ name: 'f', input_schema: schema, strict }] });
const use = (id = 'c') => ({ type: 'tool_use', id, name: 'f', input: {} });
const result = (id = 'c', more) => ({ type: 'tool_result', tool_use_id: id, content: 'Out', ...more });
const marked = (ttl) => text('A', { cache_control: { type: 'ephemeral', ttl } });
const picture = (type, data = image()) => ({ type: 'image', source: { type: 'base64', media_type: type, data } });
const thinking = { type: 'thinking', thinking: 'Hm', signature: 's' };
const budget = (tokens) => ({ thinking: { type: 'enabled', budget_tokens: tokens } });

const turn = (role, ...parts) => ({ role, parts });
const asks = turn('user', { text: 'Hi' });
const gemini = (more, ...contents) => ({
  model: 'gemini-2.5-pro',
  contents: contents.length ? contents : [asks],
  ...more,
});
const declared = (tool) => ({ tools: [{ functionDeclarations: [{ name: 'f', ...tool }] }] });
const called = (more) => turn('model', { functionCall: { name: 'f' }, ...more });
const answered = turn('user', { functionResponse: { name: 'f', response: {} } });
const atGeminiApi = { url: 'https://generativelanguage.googleapis.com/v1beta/models/gemini-2.5-pro:generateContent' };
const thinks = (thinkingConfig) => ({ generationConfig: { thinkingConfig } });

const onClaude = 'us.anthropic.claude-sonnet-4-5-20250929-v1:0';
const onNova = 'us.amazon.nova-lite-v1:0';
const says = user([{ text: 'Hi' }]);
const bedrock = (modelId, more, ...messages) => ({ modelId, messages: messages.length ? messages : [says], ...more });
const spec = (more) => ({
  toolConfig: { tools: [{ toolSpec: { name: 'f', inputSchema: { json: object({}) }, ...more } }] },
});
const withResult = (...content) => [
  says,
  model([{ toolUse: { toolUseId: 'c', name: 'f', input: {} } }]),
  user([{ toolResult: { toolUseId: 'c', content } }]),
];
const inS3 = (kind, format, more) => ({ [kind]: { format, source: { s3Location: { uri: 's3://b/k' } }, ...more } });

/** `[what the message says, body, what else is known of the request]`. A case with no message is a near miss. */
const cases = {
  'Chat Completions': [
    ['at temperature. OpenAI takes a value from 0 to 2 here, and this is 3', chat({ temperature: 3 })],
    ['from -2 to 2', chat({ presence_penalty: 5 })],
    [undefined, chat({ model: 'llama3', temperature: 3 })],
    [undefined, chat({ model: 'openai/gpt-5', temperature: 0 })],
    ['takes no temperature while it reasons', chat({ model: 'o3', temperature: 0 })],
    [undefined, chat({ model: 'gpt-5.2', temperature: 0 })],
    ['cannot switch reasoning off', chat({ model: 'gpt-5', reasoning_effort: 'none' })],
    ['takes no effort', chat({ reasoning_effort: 'low' })],
    ['Use “max_completion_tokens”', chat({ model: 'gpt-5', max_tokens: 9 })],
    ['Mistral does not know this field', chat({ model: 'mistral-large-latest', max_completion_tokens: 9 })],
    ['no user message straight after', chat({ model: 'mistral-large-latest' }, hi, chatCall(), chatResult(), hi)],
    ['at most 128 letters', chat({ tools: [{ type: 'function', function: { name: 'f'.repeat(129) } }] })],
    [undefined, chat({ tools: [{ type: 'function', function: { name: 'f'.repeat(128) } }] })],
    [undefined, chat({ model: 'qwen3:8b', tools: [{ type: 'function', function: { name: 'fs.read' } }] })],
    ['cannot search the web', chat({ web_search_options: {} })],
    ['only in a request that streams', chat({ stream_options: {} })],
    ['only in a request that has tools', chat({ tool_choice: 'auto' })],
    ['“g”, which is not among the tools', chat({ ...chatTool(), tool_choice: { function: { name: 'g' } } })],
    ['takes tools only while it does not reason', chat({ model: 'gpt-6-luna', ...chatTool() })],
    [undefined, chat({ model: 'gpt-6-luna', reasoning_effort: 'none', ...chatTool() })],
    ['at least one message', chat({ messages: [] })],
    ['does not know this message’s role', chat({}, { role: 'human', content: 'Hi' })],
    ['takes no system message', chat({ model: 'o1-mini' }, { role: 'system', content: 'A' }, hi)],
    ['no empty list of calls', chat({}, model('A', { tool_calls: [] }), hi)],
    [
      'arguments only as a string',
      chat({}, hi, model(null, { tool_calls: [{ id: 'c', function: { name: 'f', arguments: {} } }] }), chatResult()),
    ],
    ['needs content', chat({}, model(null), hi)],
    ['no name that is empty or has a space', chat({}, { ...hi, name: 'Ada L' })],
    ['at messages[2].content. OpenAI wants the results', chat({}, hi, chatCall(), hi, chatResult())],
    ['at most 40 characters', chat({}, chatCall('c'.repeat(41)), chatResult('c'.repeat(41)))],
    ['images only from the user', chat({}, model(chatImage('image/png')), hi)],
    ['only PNG, JPEG, GIF and WebP', chat({}, user(chatImage('image/svg+xml')))],
    ['half of a surrogate pair', chat({}, user('😀'.slice(0, 1)))],
    ['has the word “JSON”', chat({ response_format: { type: 'json_object' } })],
    ['the array at “a.b” needs “items”', chat(chatTool(object({ a: object({ b: { type: ['array', 'null'] } }) })))],
    [undefined, chat({ model: 'llama3', ...chatTool(object({ a: { type: 'array' } })) })],
    ['the object at the root needs “additionalProperties”', chat(chatTool(object({ a: string }), true))],
    ['“a” at the root is not', chat(chatTool({ ...closed({ a: string }), required: [] }, true))],
    ['cannot have “oneOf”', chat(chatTool(closed({ a: { oneOf: [string] } }), true))],
    [undefined, chat(chatTool(closed({ oneOf: string }), true))],
    [
      'refuses this format',
      chat({ response_format: { json_schema: { name: 'r', strict: true, schema: object({}) } } }),
    ],
  ],
  Responses: [
    ['only with the item that followed it', responses({}, hi, reasoning, hi)],
    ['only with the item that followed it', responses({}, hi, reasoning, model('A'), hi)],
    [undefined, responses({ store: false }, hi, reasoning, model('A'), hi)],
    [undefined, responses({}, hi, reasoning, item(), output())],
    [
      'cannot find a reasoning item',
      responses({ store: false }, { ...reasoning, encrypted_content: null }, item(), output()),
    ],
    ['of at least 16', responses({ max_output_tokens: 5 })],
    ['Use “max_output_tokens”', responses({ max_tokens: 50 })],
    ['has the type “output_text”', responses({}, model([{ type: 'input_text', text: 'A' }]), hi)],
    ['no audio or video', responses({}, user([{ type: 'input_file', file_url: 'https://a.test/a.MP3?x=1' }]))],
    [undefined, responses({}, user([{ type: 'input_file', file_url: 'https://a.test/a.pdf' }]))],
    ['at most 64 characters', responses({}, item('c'.repeat(65)), output('c'.repeat(65)))],
    ['DeepSeek wants the results', responses({ model: 'deepseek-v4-pro' }, item(), model('A'), output())],
    [undefined, responses({}, item(), model('A'), output())],
  ],
  Anthropic: [
    ['at messages[0].content[1].text. Anthropic takes no text that is empty', claude({}, user([text('A'), text('')]))],
    ['only white space', claude({}, user(' '))],
    [undefined, claude({ system: '' }, hi, model(''))],
    [undefined, claude({ model: 'glm-4.6', system: 'A' }, user(''))],
    ['no empty message', claude({}, user([]))],
    ['wants the results of tool calls straight after', claude({}, hi, model([use()]), user([text('A'), result()]))],
    [
      undefined,
      claude(
        {},
        hi,
        model([use('a'), text('A'), use('b')]),
        user([result('a', { content: [picture('image/png')] })]),
        user([result('b'), text('A')]),
      ),
    ],
    ['no two calls with the same id', claude({}, hi, model([use(), use()]), user([result()]))],
    [undefined, claude({}, hi, model([use()]), user([result()]), model([use()]), user([result()]))],
    ['in a call’s id', claude({}, hi, model([use('f:0')]), user([result('f:0')]))],
    ['only one result for each call', claude({}, hi, model([use()]), user([result(), result()]))],
    ['marked as an error', claude({}, hi, model([use()]), user([result('c', { content: '', is_error: true })]))],
    ['only in a message of the user', claude({}, hi, model([use(), result()]), hi)],
    ['only with its signature', claude({}, hi, model([{ ...thinking, signature: '' }, text('A')]), hi)],
    ['no cache breakpoint on thinking', claude({}, hi, model([{ ...thinking, cache_control: {} }, text('A')]), hi)],
    ['ends with thinking', claude({}, hi, model([thinking]))],
    ['takes no prefilled reply', claude({ model: 'claude-opus-4-6' }, hi, model('A'))],
    ['ends in white space', claude({}, hi, model('A '))],
    [undefined, claude({}, hi, model('A'))],
    ['at most 4 cache breakpoints, and this request has 5', claude({}, user(Array(5).fill(marked())))],
    ['this request has 5', claude({ cache_control: {} }, user([...Array(4).fill(marked()), text('A')]))],
    [undefined, claude({ cache_control: {} }, user(Array(4).fill(marked())))],
    ['of an hour after one of five minutes', claude({}, user([marked(), marked('1h')]))],
    ['at least 1024 tokens', claude(budget(500))],
    ['below the output limit', claude(budget(4000))],
    [undefined, claude({ ...budget(9000), ...claudeTool(object({})) })],
    ['takes no thinking budget', claude({ model: 'claude-opus-4-7', ...budget(2000) })],
    ['cannot think adaptively', claude({ thinking: { type: 'adaptive' } })],
    [
      'while it is made to call a tool',
      claude({ ...budget(2000), ...claudeTool(object({})), tool_choice: { type: 'any' } }),
    ],
    [
      'cannot be made to call a tool',
      claude({ model: 'claude-opus-5-5', ...claudeTool(object({})), tool_choice: { type: 'any' } }),
    ],
    [undefined, claude({ model: 'claude-fable-5', ...claudeTool(object({})), tool_choice: { type: 'any' } })],
    [undefined, claude({ options: {} }, user([text('A')]))],
    ['no temperature while it thinks', claude({ ...budget(2000), temperature: 0 })],
    ['claude-opus-5 takes no temperature', claude({ model: 'claude-opus-5', temperature: 0 })],
    ['and not both', claude({ temperature: 0.5, top_p: 0.5 })],
    ['from 0 to 1', claude({ temperature: 1.5 })],
    ['2026-10-21 does not take', claude({ top_k: 3 }), { headers: { 'anthropic-version': '2026-10-21' } }],
    ['needs an output limit', claude({ max_tokens: undefined }), { url: 'https://api.anthropic.com/v1/messages' }],
    ['Use low, medium, high or max', claude({ model: 'claude-sonnet-4-6', output_config: { effort: 'xhigh' } })],
    ['takes only image/png', claude({}, user([picture('image/bmp', 'AAAA')]))],
    ['this is image/png, not image/jpeg', claude({}, user([picture('image/jpeg')]))],
    ['longer than 8000 pixels', claude({}, user([picture('image/png', image(8001))]))],
    ['at most 10 MB in base64', claude({}, user([picture('image/png', 'A'.repeat(11e6))]))],
    ['the property “a[]” needs a name', claude(claudeTool(object({ 'a[]': string })))],
    ['needs “additionalProperties”', claude(claudeTool(object({}), true))],
    ['refuses this format', claude({ output_config: { format: { schema: object({}) } } })],
  ],
  Gemini: [
    ['Use user or model', gemini({}, turn('bot', { text: 'A' }))],
    ['Move it to “systemInstruction”', gemini({}, turn('system', { text: 'A' }), asks)],
    ['no turn without parts', gemini({}, turn('user'))],
    ['at generation_config.top_p', gemini({ generation_config: { top_p: 2 } })],
    ['wants the results', gemini({}, asks, called(), asks, answered)],
    ['has no result', gemini({}, asks, called(), asks)],
    ['only with its thought signature', gemini({ model: 'gemini-3-pro' }, asks, called(), answered)],
    [
      undefined,
      gemini({ model: 'gemini-3-pro' }, asks, called(), answered, asks, called({ thought_signature: 's' }), answered),
    ],
    [undefined, gemini({}, asks, called(), answered)],
    ['a name must start with a letter', gemini(declared({ name: '1f' }))],
    ['cannot have $schema', gemini(declared({ parameters: object({}, { $schema: 'x' }) }))],
    ['needs “items”', gemini(declared({ parameters: object({ a: { type: 'ARRAY' } }) }))],
    [undefined, gemini(declared({ parametersJsonSchema: object({}, { $schema: 'x' }) }))],
    [
      'both call tools and answer in JSON',
      gemini({ ...declared(), generationConfig: { responseMimeType: 'application/json' } }),
    ],
    ['cannot have additionalProperties', gemini(declared({ parameters: closed({}) })), atGeminiApi],
    [undefined, gemini(declared({ parameters: closed({}) }))],
    ['no GIF or SVG', gemini({}, turn('user', { inlineData: { mimeType: 'image/gif', data: 'AAAA' } })), atGeminiApi],
    ['no call in the first turn', gemini({}, called(), answered)],
    ['takes no prefilled reply', gemini({ model: 'gemini-3.6-flash' }, asks, turn('model', { text: 'A' }))],
    [undefined, gemini({ model: 'gemini-3.5-flash' }, asks, turn('model', { text: 'A' }))],
    ['beside cached content', gemini({ ...declared(), cachedContent: 'c' })],
    ['cannot switch thinking off', gemini(thinks({ thinkingBudget: 0 }))],
    ['from -1 to 32768', gemini(thinks({ thinkingBudget: 40_000 }))],
    ['takes no thinking level', gemini(thinks({ thinkingLevel: 'low' }))],
    ['and not both', gemini({ model: 'gemini-3-pro', ...thinks({ thinkingLevel: 'low', thinkingBudget: 500 }) })],
  ],
  Bedrock: [
    ['must start with the user', bedrock(onNova, {}, model([{ text: 'A' }]), says)],
    ['no empty text', bedrock(onNova, {}, user([{ text: '' }]))],
    ['only in a request that has tools', bedrock(onNova, {}, ...withResult({ text: 'Out' }))],
    [
      undefined,
      bedrock(onClaude, spec(), ...withResult({ text: 'Out' }, inS3('document', 'pdf', { name: 'A' }), { json: {} })),
    ],
    ['no empty text', bedrock(onClaude, {}, user([{ text: ' ' }]))],
    ['a document only beside a text', bedrock(onNova, {}, user([inS3('document', 'pdf', { name: 'A' })]))],
    ['a cache point only after something', bedrock(onNova, {}, user([{ cachePoint: {} }, { text: 'A' }]))],
    [
      'no text in the same message',
      bedrock(
        'us.meta.llama4-scout-17b-instruct-v1:0',
        spec(),
        ...withResult({ text: 'Out' }).slice(0, 2),
        user([{ toolResult: { toolUseId: 'c', content: [{ text: 'Out' }] } }, { text: 'A' }]),
      ),
    ],
    ['description must not be empty', bedrock(onNova, spec({ description: '' }))],
    ['Nova takes no video within', bedrock(onNova, spec(), ...withResult(inS3('video', 'mp4')))],
    [undefined, bedrock(onNova, {}, user([inS3('video', 'mp4')]))],
    ['Claude takes no video', bedrock(onClaude, {}, user([inS3('video', 'mp4')]))],
    ['cannot fetch this image from S3', bedrock(onClaude, {}, user([inS3('image', 'png')]))],
    ['in a document’s name', bedrock(onNova, {}, user([{ text: 'A' }, inS3('document', 'pdf', { name: 'a.pdf' })]))],
    [
      'at most 5 MB in base64',
      bedrock(onClaude, {}, user([{ image: { format: 'png', source: { bytes: 'A'.repeat(6e6) } } }])),
    ],
    ['at additionalModelRequestFields.thinking', bedrock(onClaude, { additionalModelRequestFields: budget(5) })],
    [
      'this request has 5',
      bedrock(
        onClaude,
        {},
        user(
          Array(5)
            .fill([{ text: 'A' }, { cachePoint: {} }])
            .flat(),
        ),
      ),
    ],
  ],
  Ollama: [
    ['only as a string', { model: 'qwen3', options: {}, messages: [user([text('A')])] }],
    ['only as an object', { model: 'qwen3', options: {}, messages: [chatCall(), chatResult()] }],
    [
      undefined,
      {
        model: 'qwen3',
        messages: [
          model('', { tool_calls: [{ function: { name: 'f', arguments: {} } }] }),
          { role: 'tool', tool_name: 'f', content: 'A' },
        ],
      },
    ],
  ],
};

describe.each(Object.entries(cases))('%s', (_, rows) => {
  test.each(rows.map(([says, body, more]) => ({ says, body, more })))(
    'case %#: $says',
    async ({ says, body, more }) => {
      const { findings } = await analysedBody(body, more);
      const errors = findings.filter(({ severity }) => severity === 'error').map(({ message }) => message);
      expect(errors).toEqual(says ? [expect.stringContaining(says)] : []);
    },
  );
});

test('a refusal names its part, and offers to leave out a text', async () => {
  const { findings, order } = await analysedBody(claude({}, user([text('A'), text('')])));
  expect(findings).toMatchObject([{ rule: 'refused', part: order[1], fixes: [{ label: 'Leave out' }] }]);
});

test('a text that only has to move is not offered to be left out', async () => {
  const { findings } = await analysedBody(claude({}, hi, model([use()]), user([text('Wait'), result()])));
  expect(findings).toMatchObject([{ message: expect.stringContaining('Move this after'), fixes: [] }]);
});

test('a second tool of the same name is refused by Anthropic, Gemini and Bedrock, and not by OpenAI', async () => {
  const twice = (tool) => [tool, tool];
  const schema = object({});
  const bodies = [
    claude({ tools: twice({ name: 'f', input_schema: schema }) }),
    gemini({ tools: [{ functionDeclarations: twice({ name: 'f' }) }] }),
    {
      modelId: 'amazon.nova-lite-v1:0',
      messages: [user([{ text: 'Hi' }])],
      toolConfig: { tools: twice({ toolSpec: { name: 'f', inputSchema: { json: schema } } }) },
    },
    chat({ tools: twice({ type: 'function', function: { name: 'f', parameters: schema } }) }),
  ];
  const inspections = await Promise.all(bodies.map((body) => analysedBody(body)));
  const repeats = inspections.map(({ findings }) =>
    findings.filter(({ message }) => message.includes('the same name')),
  );
  expect(repeats.map(({ length }) => length)).toEqual([1, 1, 1, 0]);
});

import { EventStreamCodec } from '@smithy/core/event-streams';
import { parsedOrNothing } from '../../src/formats/json';

const data = (json) => `data: ${JSON.stringify(json)}\n\n`;
const named = (json) => `event: ${json.type}\n${data(json)}`;
const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const argumentsText = (input) => (typeof input === 'string' ? input : JSON.stringify(input));
const argumentsObject = (input) => (typeof input === 'string' ? parsedOrNothing(input) : input);

function chatEvents({ text, reasoning, calls = [], billed = 100, cached, length }, round) {
  const delta = (delta, finish_reason = null) => data({ choices: [{ index: 0, delta, finish_reason }], usage: null });
  return [
    delta({ role: 'assistant' }),
    ...(reasoning ? [delta({ reasoning_content: reasoning })] : []),
    ...(text ? halves(text).map((content) => delta({ content })) : []),
    ...calls.flatMap(([name, input], index) => [
      delta({
        tool_calls: [{ index, id: `call_${round}_${index}`, type: 'function', function: { name, arguments: '' } }],
      }),
      ...halves(argumentsText(input)).map((piece) =>
        delta({ tool_calls: [{ index, function: { arguments: piece } }] }),
      ),
    ]),
    delta({}, length ? 'length' : calls.length ? 'tool_calls' : 'stop') +
      data({
        choices: [],
        usage: { prompt_tokens: billed, prompt_tokens_details: { cached_tokens: cached }, completion_tokens: 9 },
      }) +
      'data: [DONE]\n\n',
  ];
}

function responsesEvents({ text, reasoning, calls = [], billed = 100, cached, length }, round) {
  const done = (item) => named({ type: 'response.output_item.done', item });
  const summary = [{ type: 'summary_text', text: reasoning }];
  return [
    ...(reasoning
      ? [done({ id: `rs_${round}`, type: 'reasoning', summary, encrypted_content: `sealed-${round}` })]
      : []),
    ...(text ? halves(text).map((delta) => named({ type: 'response.output_text.delta', delta })) : []),
    ...(text
      ? [done({ id: `msg_${round}`, type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] })]
      : []),
    ...calls.map(([name, input], index) =>
      done({
        id: `fc_${round}_${index}`,
        type: 'function_call',
        call_id: `call_${round}_${index}`,
        name,
        arguments: argumentsText(input),
      }),
    ),
    named({
      type: length ? 'response.incomplete' : 'response.completed',
      response: {
        id: `resp_${round}`,
        usage: {
          input_tokens: billed,
          input_tokens_details: { cached_tokens: cached ?? 0 },
          output_tokens: 9,
          total_tokens: billed + 9,
        },
      },
    }),
  ];
}

function messagesEvents({ text, reasoning, calls = [], billed = 100, cached = 0, length }, round) {
  const blocks = [
    ...(reasoning
      ? [[{ type: 'thinking', thinking: '' }, { thinking: reasoning }, { signature: `signed-${round}` }]]
      : []),
    ...(text ? [[{ type: 'text', text: '' }, ...halves(text).map((piece) => ({ text: piece }))]] : []),
    ...calls.map(([name, input], index) => [
      { type: 'tool_use', id: `toolu_${round}_${index}`, name, input: {} },
      ...['', ...halves(argumentsText(input))].map((piece) => ({ partial_json: piece })),
    ]),
  ];
  const usage = { input_tokens: billed - cached, cache_read_input_tokens: cached, output_tokens: 1 };
  const stop_reason = length ? 'max_tokens' : calls.length ? 'tool_use' : 'end_turn';
  return [
    {
      type: 'message_start',
      message: { id: `msg_${round}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage },
    },
    { type: 'ping' },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({
        type: 'content_block_delta',
        index,
        delta: { type: `${Object.keys(delta)[0].replace('partial', 'input')}_delta`, ...delta },
      })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason }, usage: { input_tokens: null, output_tokens: 90 } },
    { type: 'message_stop' },
  ].map(named);
}

/** Gemini gives its calls no ids, and signs the first of them, or else its text. */
function geminiEvents({ text, reasoning, calls = [], billed = 100, cached, length }, round) {
  const chunk = (parts, finishReason) =>
    data({
      candidates: [{ content: { role: 'model', parts }, finishReason, index: 0 }],
      usageMetadata: {
        promptTokenCount: billed,
        cachedContentTokenCount: cached,
        candidatesTokenCount: 9,
        totalTokenCount: billed + 9,
      },
    });
  const signed = reasoning && { thoughtSignature: `signed-${round}` };
  return [
    ...(reasoning ? [chunk([{ text: reasoning, thought: true }])] : []),
    ...(text ? halves(text).map((piece) => chunk([{ text: piece }])) : []),
    ...calls.map(([name, input], index) =>
      chunk([{ functionCall: { name, args: argumentsObject(input) }, ...(!index && signed) }]),
    ),
    chunk([{ text: '', ...(!calls.length && signed) }], length ? 'MAX_TOKENS' : 'STOP'),
  ];
}

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

export function awsEvent(type, payload, kind = 'event') {
  const headers = { ':message-type': kind, [`:${kind}-type`]: type, ':content-type': 'application/json' };
  return Buffer.from(
    codec.encode({
      headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, { type: 'string', value }])),
      body: Buffer.from(JSON.stringify(payload)),
    }),
  );
}

function converseEvents({ text, reasoning, calls = [], billed = 100, cached = 0, length }, round) {
  const blocks = [
    ...(reasoning
      ? [[undefined, { reasoningContent: { text: reasoning } }, { reasoningContent: { signature: `signed-${round}` } }]]
      : []),
    ...(text ? [[undefined, ...halves(text).map((piece) => ({ text: piece }))]] : []),
    ...calls.map(([name, input], index) => [
      { toolUse: { toolUseId: `tooluse_${round}_${index}`, name } },
      ...halves(argumentsText(input)).map((piece) => ({ toolUse: { input: piece } })),
    ]),
  ];
  const usage = { inputTokens: billed - cached, cacheReadInputTokens: cached, outputTokens: 9 };
  return [
    awsEvent('messageStart', { role: 'assistant' }),
    ...blocks.flatMap(([start, ...deltas], contentBlockIndex) => [
      ...(start ? [awsEvent('contentBlockStart', { contentBlockIndex, start })] : []),
      ...deltas.map((delta) => awsEvent('contentBlockDelta', { contentBlockIndex, delta })),
      awsEvent('contentBlockStop', { contentBlockIndex }),
    ]),
    Buffer.concat([
      awsEvent('messageStop', { stopReason: length ? 'max_tokens' : calls.length ? 'tool_use' : 'end_turn' }),
      awsEvent('metadata', { usage }),
    ]),
  ];
}

function ollamaEvents({ text, reasoning, calls = [], billed = 100, length }) {
  const line = (message, more) =>
    `${JSON.stringify({ message: { role: 'assistant', content: '', ...message }, done: false, ...more })}\n`;
  return [
    ...(reasoning ? [line({ thinking: reasoning })] : []),
    ...(text ? halves(text).map((content) => line({ content })) : []),
    ...calls.map(([name, input]) => line({ tool_calls: [{ function: { name, arguments: argumentsObject(input) } }] })),
    line({}, { done: true, done_reason: length ? 'length' : 'stop', prompt_eval_count: billed, eval_count: 9 }),
  ];
}

/** The events of a scripted reply in each format. */
export const replyStreams = {
  'openai-chat': chatEvents,
  'openai-responses': responsesEvents,
  'anthropic-messages': messagesEvents,
  gemini: geminiEvents,
  'bedrock-converse': converseEvents,
  'ollama-chat': ollamaEvents,
};

import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const data = (json) => `data: ${JSON.stringify(json)}\n\n`;
const named = (json) => `event: ${json.type}\n${data(json)}`;
const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const argumentsText = (input) => (typeof input === 'string' ? input : JSON.stringify(input));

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

/**
 * A model that answers from a script, in the format of the path that it is called on. A step is a reply
 * (`text`, `reasoning`, `calls`), a plain HTTP reply (`status`, `body`, `headers`) or `raw` stream text. `cut` ends a
 * reply before its last event, and `hang` leaves it open there. A function gives the step for every request.
 */
export async function modelServer(...script) {
  const received = [];
  const pages = { '/v1/models': { data: [{ id: 'gpt-4o' }, { id: 'scripted' }] } };
  const server = createServer(async (request, response) => {
    if (request.method === 'GET') {
      const page = pages[request.url];
      response.statusCode = page ? 200 : 404;
      return void response.end(JSON.stringify(page ?? {}));
    }
    const body = (await buffer(request)).toString();
    received.push({ url: request.url, headers: request.headers, body, json: JSON.parse(body) });
    const step = (typeof script[0] === 'function' ? script[0](received.at(-1).json) : script.shift()) ?? {
      status: 400,
      body: { error: { message: 'The script has run out.' } },
    };
    if (step.status) {
      response.writeHead(step.status, { 'content-type': 'application/json', ...step.headers });
      return void response.end(JSON.stringify(step.body ?? {}));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const eventsOf =
      { responses: responsesEvents, messages: messagesEvents }[request.url.split('?')[0].split('/').at(-1)] ??
      chatEvents;
    const events = step.raw ? [step.raw] : eventsOf(step, received.length);
    for (const event of step.cut || step.hang ? events.slice(0, -1) : events) response.write(event);
    if (!step.hang) response.end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { baseUrl: `http://127.0.0.1:${server.address().port}/v1`, received, script, pages, close };
}

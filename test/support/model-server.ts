import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { formatAt, formats } from '../../src/formats/formats';
import { replyStreams } from './reply-streams';

/**
 * A model that answers from a script, in the format of the path that it is called on. A step is a reply
 * (`text`, `reasoning`, `calls`), a plain HTTP reply (`status`, `body`, `headers`) or `raw` stream text. `cut` ends a
 * reply before its last event, and `hang` leaves it open there. A function gives the step for every request.
 */
export async function modelServer(...script) {
  const received = [];
  const names = ['gpt-4o', 'scripted'];
  const models = names.map((name) => ({ name }));
  const pages = {
    '/v1/models': { data: names.map((id) => ({ id })) },
    '/v1/models?pageSize=1000': { models },
    '/v1/api/tags': { models },
  };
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
    const format = formatAt(request.url)?.id ?? 'openai-chat';
    response.writeHead(200, { 'content-type': formats[format].framing.mediaType });
    const events = step.raw ? [step.raw] : replyStreams[format](step, received.length);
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

/** Asking the provider for its own count. Each of these requests carries the whole prompt. */
import { countOf, listOf, objectOf, textOf } from '../../formats/json';
import { InputError } from '../../workspace/errors';
import { digestOf, type Request } from '../request';
import { rootUrl, type LocalServer } from './local-server';

const endpoints = {
  'openai-responses': {
    path: '/input_tokens',
    fields: ['model', 'instructions', 'input', 'tools', 'tool_choice', 'text', 'reasoning'],
  },
  'anthropic-messages': {
    path: '/count_tokens',
    fields: ['model', 'system', 'messages', 'tools', 'tool_choice', 'thinking', 'output_config'],
  },
};

const withBody = (request: Request, url: string, body: string): Request => ({
  ...request,
  url,
  headers: { ...request.headers, accept: 'application/json' },
  body,
  digest: digestOf(body),
});

/** The request that counts this one, if the endpoint has a way. Counting endpoints refuse fields such as `stream`. */
export function countRequest(request: Request, baseUrl: string, server: LocalServer | undefined): Request | undefined {
  if (request.format === 'openai-chat') {
    return server?.kind === 'llama.cpp'
      ? withBody(request, rootUrl(baseUrl, '/apply-template'), request.body)
      : undefined;
  }
  if (server && (server.kind !== 'llama.cpp' || request.format === 'openai-responses')) return undefined;
  const { path, fields } = endpoints[request.format];
  const kept = Object.entries(objectOf(JSON.parse(request.body))).filter(([field]) => fields.includes(field));
  const url = new URL(request.url);
  url.pathname += path;
  return withBody(request, url.href, JSON.stringify(Object.fromEntries(kept)));
}

/** llama.cpp answers with the rendered prompt, which then goes back to it to be tokenised. */
export async function providerCount(request: Request, post: (request: Request) => Promise<unknown>): Promise<number> {
  const answer = objectOf(await post(request));
  let tokens = countOf(answer.input_tokens);
  if (request.format === 'openai-chat') {
    const body = JSON.stringify({
      model: objectOf(JSON.parse(request.body)).model,
      content: textOf(answer.prompt),
      add_special: true,
    });
    const url = request.url.replace('/apply-template', '/tokenize');
    tokens = listOf(objectOf(await post({ ...withBody(request, url, body), labels: [] })).tokens).length;
  }
  if (!tokens) throw new InputError('The server answered with no count.');
  return tokens;
}

/** Asking the provider for its own count. Each of these requests carries the whole prompt. */
import { formatOf } from '../../formats/formats';
import { countOf, listOf, objectOf, textOf, withOnly } from '../../formats/json';
import { InputError } from '../../workspace/errors';
import { withBody, type Request } from '../request';
import { rootUrl, type LocalServer } from './local-server';

const redirected = (request: Request, url: string, body: string): Request =>
  withBody({ ...request, url, headers: { ...request.headers, accept: 'application/json' } }, body);

/** Whether the endpoint has a way to count. `server` is set for a local one. */
export function canCount({ format }: Request, server: LocalServer | undefined): boolean {
  const counting = formatOf(format)?.counting;
  if (counting?.kind !== 'provider')
    return counting !== undefined && (server?.kind === 'llama.cpp' || server?.kind === 'vLLM');
  return !server || (server.kind === 'llama.cpp' && counting.onLlamaCpp);
}

/** The request that counts this one. */
export function countRequest(request: Request, baseUrl: string, server: LocalServer | undefined): Request {
  const counting = formatOf(request.format)?.counting;
  if (server?.kind === 'vLLM') {
    const body = withOnly(objectOf(JSON.parse(request.body)), ['model', 'messages', 'tools', 'chat_template_kwargs']);
    return redirected(request, rootUrl(baseUrl, '/tokenize'), JSON.stringify(body));
  }
  if (counting?.kind !== 'provider') return redirected(request, rootUrl(baseUrl, '/apply-template'), request.body);
  const url = new URL(request.url);
  const body = counting.bodyFor(objectOf(JSON.parse(request.body)), url.pathname);
  url.pathname = counting.pathFor(url.pathname);
  // This is how Gemini is asked for a stream.
  if (url.searchParams.has('alt')) url.searchParams.delete('alt');
  return redirected(request, url.href, JSON.stringify(body));
}

/** vLLM answers with a count. llama.cpp answers with the rendered prompt, which then goes back to it to be tokenised. */
export async function providerCount(request: Request, post: (request: Request) => Promise<unknown>): Promise<number> {
  const answer = objectOf(await post(request));
  const counting = formatOf(request.format)?.counting;
  let tokens: number | undefined;
  if (counting?.kind === 'provider') tokens = countOf(answer[counting.answerField]);
  else if ('count' in answer) tokens = countOf(answer.count);
  else {
    const body = JSON.stringify({
      model: objectOf(JSON.parse(request.body)).model,
      content: textOf(answer.prompt),
      add_special: true,
    });
    const url = request.url.replace('/apply-template', '/tokenize');
    tokens = listOf(objectOf(await post({ ...redirected(request, url, body), labels: [] })).tokens).length;
  }
  if (!tokens) throw new InputError('The server answered with no count.');
  return tokens;
}

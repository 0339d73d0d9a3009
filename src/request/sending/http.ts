/** Sends the requests that we make to a model's API. The proxy, tools and MCP servers have connections of their own. */
import OpenAI, { type APIError } from 'openai';
import type { HttpHeaders } from '../../formats/format';
import { formatOf } from '../../formats/formats';
import { InputError } from '../../workspace/errors';
import type { Request } from '../request';
import type { Credentials } from './credentials';
import { failureOf, withSetUpAdvice } from './failure';

interface HttpCall {
  readonly format?: Request['format'];
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  /** With a body the call is a POST, and without one a GET. */
  readonly body?: string | Uint8Array;
}

export function keyHeader(http: HttpCall, key: string): HttpHeaders {
  return formatOf(http.format ?? 'unknown')?.keyHeader?.(http, key) ?? { authorization: `Bearer ${key}` };
}

/** The library keeps only the `error` field of an error's body, and many providers have none. This keeps the whole. */
class Client extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return super.makeStatusError(status, { error: body ?? text }, text, headers);
  }
}

/** Resolves when the headers of a 2xx reply have arrived, and otherwise throws the client's `APIError`. */
export function call(http: HttpCall, { key, secretHeaders }: Credentials, signal: AbortSignal): Promise<Response> {
  const { url, headers, body } = http;
  const client = new Client({ baseURL: url, apiKey: 'unused', maxRetries: 0, logLevel: 'off' });
  const options = {
    signal,
    body,
    headers,
    // These replace the client's headers, some of which it takes from the environment, so that those sent are those
    // shown. A redirect is not followed, as it would take the prompt to an address that the user never saw.
    fetchOptions: {
      headers: { ...headers, ...(key && keyHeader(http, key)), ...secretHeaders },
      redirect: 'manual',
    } as object,
  };
  return (body === undefined ? client.get(url, options) : client.post(url, options)).asResponse();
}

/**
 * For a reply that is not streamed. A failure is thrown with its plain message, which names `setUpCommand` if that
 * mends it.
 */
export async function callForJson(
  http: HttpCall,
  credentials: Credentials,
  signal: AbortSignal,
  setUpCommand?: string,
): Promise<unknown> {
  try {
    return await (await call(http, credentials, signal)).json();
  } catch (error) {
    const { message, needsSetUp } = failureOf(error, http.url, credentials);
    throw new InputError(setUpCommand ? withSetUpAdvice(message, needsSetUp, setUpCommand) : message);
  }
}

/** The one sender. Every byte that leaves the extension goes through `call`. */
import OpenAI from 'openai';
import { InputError } from '../../workspace/errors';
import { failureOf } from './failure';

interface HttpCall {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  /** With a body the call is a POST, and without one a GET. */
  readonly body?: string;
}

/** Anthropic's older API version has a header of its own for the key. */
export const keyHeader = (headers: HttpCall['headers'], key: string): Record<string, string> =>
  headers['anthropic-version'] === '2023-06-01' ? { 'x-api-key': key } : { authorization: `Bearer ${key}` };

/** Resolves when the headers of a 2xx reply have arrived, and otherwise throws the client's `APIError`. */
export function call(
  { url, headers, body }: HttpCall,
  key: string | undefined,
  signal: AbortSignal,
): Promise<Response> {
  const client = new OpenAI({ baseURL: url, apiKey: 'unused', maxRetries: 0, logLevel: 'off' });
  const options = {
    signal,
    body,
    headers,
    // These replace the client's headers, some of which it takes from the environment, so that those sent are those
    // shown. A redirect is not followed, as it would take the prompt to an address that the user never saw.
    fetchOptions: { headers: { ...headers, ...(key && keyHeader(headers, key)) }, redirect: 'manual' } as object,
  };
  return (body === undefined ? client.get(url, options) : client.post(url, options)).asResponse();
}

/** For a reply that is not streamed. A failure is thrown with its plain message. */
export async function callForJson(http: HttpCall, key: string | undefined, signal: AbortSignal): Promise<unknown> {
  try {
    return await (await call(http, key, signal)).json();
  } catch (error) {
    throw new InputError(failureOf(error, http.url, key).message);
  }
}

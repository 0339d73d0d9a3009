/** The one sender. Every byte that leaves the extension goes through `call`. */
import OpenAI from 'openai';

export interface HttpCall {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  /** With a body the call is a POST, and without one a GET. */
  readonly body?: string;
}

export const keyHeader = (key: string): Record<string, string> => ({ authorization: `Bearer ${key}` });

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
    fetchOptions: { headers: { ...headers, ...(key && keyHeader(key)) }, redirect: 'manual' } as object,
  };
  return (body === undefined ? client.get(url, options) : client.post(url, options)).asResponse();
}

import { InputError } from '../workspace/errors';
import { failureOf } from './failure';
import { call } from './http';
import { listOf, objectOf, textOf } from './json';
import { endpointUrl } from './seal';

/** The ids that an endpoint offers. The call carries no text from the workspace. */
export async function listModels(baseUrl: string, key: string | undefined): Promise<string[]> {
  const url = endpointUrl(baseUrl, '/models');
  try {
    const response = await call({ url, headers: { accept: 'application/json' } }, key, AbortSignal.timeout(15_000));
    const ids = listOf(objectOf(await response.json()).data).map((model) => textOf(objectOf(model).id));
    return ids.filter(Boolean).sort();
  } catch (error) {
    throw new InputError(failureOf(error, url, key).message);
  }
}

import { formats } from '../../formats/formats';
import { listOf, objectOf, textOf } from '../../formats/json';
import type { ModelSettings } from '../../formats/model-settings';
import { endpointUrl } from '../seal';
import { callForJson } from './http';

/** The ids that an endpoint offers. The call carries no text from the workspace. */
export async function listModels(endpoint: Omit<ModelSettings, 'model'>, key: string | undefined): Promise<string[]> {
  const headers = { accept: 'application/json', ...formats[endpoint.format].headers?.({ ...endpoint, model: '' }, []) };
  const url = endpointUrl(endpoint.baseUrl, '/models');
  const { data } = objectOf(
    await callForJson({ format: endpoint.format, url, headers }, key, AbortSignal.timeout(15_000)),
  );
  return listOf(data)
    .map((model) => textOf(objectOf(model).id))
    .filter(Boolean)
    .sort();
}

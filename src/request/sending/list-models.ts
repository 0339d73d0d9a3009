import { formats } from '../../formats/formats';
import { objectOf } from '../../formats/json';
import type { ModelSettings } from '../../formats/model-settings';
import { endpointUrl, headersFor } from '../seal';
import { callForJson } from './http';

/** The ids that an endpoint offers, where its format has a list. The call carries no text from the workspace. */
export async function listModels(endpoint: Omit<ModelSettings, 'model'>, key: string | undefined): Promise<string[]> {
  const { format, baseUrl } = endpoint;
  const { modelList } = formats[format];
  if (!modelList) return [];
  const headers = headersFor({ ...endpoint, model: '' }, [], 'application/json');
  const url = endpointUrl(baseUrl, modelList.path);
  const answer = await callForJson({ format, url, headers }, { key }, AbortSignal.timeout(15_000));
  return modelList.namesIn(objectOf(answer)).filter(Boolean).sort();
}

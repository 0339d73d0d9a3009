import type { OfferedModel } from '../../formats/format';
import { formats } from '../../formats/formats';
import { objectOf } from '../../formats/json';
import type { ModelSettings } from '../../formats/model-settings';
import { pricesOf, windowOf } from '../../models/catalogue';
import type { Figures } from '../../models/options';
import { endpointUrl, headersFor } from '../seal';
import { callForJson } from './http';

/** The models that an endpoint offers, where its format has a list. The call carries no text from the workspace. */
export async function listModels(
  endpoint: Omit<ModelSettings, 'model'>,
  key: string | undefined,
): Promise<OfferedModel[]> {
  const { format, baseUrl } = endpoint;
  const { modelList } = formats[format];
  if (!modelList) return [];
  const headers = headersFor({ ...endpoint, model: '' }, [], 'application/json');
  const url = endpointUrl(baseUrl, modelList.path);
  const answer = await callForJson({ format, url, headers }, { key }, AbortSignal.timeout(15_000));
  return modelList
    .modelsIn(objectOf(answer))
    .filter(({ model }) => model)
    .sort((one, other) => one.model.localeCompare(other.model, 'en'));
}

/** What a list says beyond the catalogue. Only that is kept with a model, so that the rest follows Update Prices. */
export function figuresToKeep({ model, window, prices }: OfferedModel, baseUrl: string): Figures | undefined {
  const known = pricesOf({ model, baseUrl }, 0);
  const figures = {
    window: window === windowOf({ model, baseUrl }).size ? undefined : window,
    prices: prices?.input === known?.input && prices?.output === known?.output ? undefined : prices,
  };
  return (figures.window ?? figures.prices) ? figures : undefined;
}

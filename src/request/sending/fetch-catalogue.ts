import { REMOTE_DATA_JSON_URL } from '@pydantic/genai-prices';
import { catalogueSchema, useCatalogue, type Catalogue } from '../../models/catalogue-data';
import { InputError } from '../../workspace/errors';
import { callForJson } from './http';

export const publishedCatalogueUrl: string = REMOTE_DATA_JSON_URL;

/** Fetches the published file and puts it to use. The call carries no key and no text. The file has no date of its own. */
export async function fetchCatalogue(url: string, signal: AbortSignal): Promise<Catalogue> {
  const providers = await callForJson({ url, headers: { accept: 'application/json' } }, {}, signal);
  try {
    const catalogue = catalogueSchema.parse({ date: new Date().toISOString().slice(0, 10), providers });
    useCatalogue(catalogue);
    return catalogue;
  } catch {
    throw new InputError(`The file at ${new URL(url).host} is not a catalogue that this version can read.`);
  }
}

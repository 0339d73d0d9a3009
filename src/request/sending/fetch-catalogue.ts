import { REMOTE_DATA_JSON_URL } from '@pydantic/genai-prices';
import { APIError } from 'openai';
import { catalogueSchema, useCatalogue, type Catalogue } from '../../models/catalogue-data';
import { InputError, reasonOf, rootCause } from '../../workspace/errors';
import { call } from './http';

export const publishedCatalogueUrl: string = REMOTE_DATA_JSON_URL;

/** Fetches the published file and puts it to use. The call carries no key and no text. The file has no date of its own. */
export async function fetchCatalogue(url: string, signal: AbortSignal): Promise<Catalogue> {
  const { host } = new URL(url);
  const text = await call({ url, headers: { accept: 'application/json' } }, {}, signal)
    .then((response) => response.text())
    .catch((error: unknown) => {
      const status: unknown = error instanceof APIError ? error.status : undefined;
      const cause = typeof status === 'number' ? `it answered with status ${status}` : reasonOf(rootCause(error));
      throw new InputError(`The catalogue could not be fetched from ${host}: ${cause.replace(/\.$/, '')}.`);
    });
  try {
    const providers: unknown = JSON.parse(text);
    const catalogue = catalogueSchema.parse({ date: new Date().toISOString().slice(0, 10), providers });
    useCatalogue(catalogue);
    return catalogue;
  } catch {
    throw new InputError(`The file at ${host} is not a catalogue that this version can read.`);
  }
}

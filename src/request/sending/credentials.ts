import type { HttpHeaders } from '../../formats/format';
import type { ModelOptions } from '../../models/options';
import { credentialsAmong } from '../../workspace/credentials';
import { InputError } from '../../workspace/errors';

/** What the sender adds to a request. None of it is shown, logged or exported. */
export interface Credentials {
  readonly key?: string;
  readonly secretHeaders?: HttpHeaders;
}

/** Gives an endpoint's key, or with a header's name the secret value of that header. */
export type KeyStore = (baseUrl: string, header?: string) => Promise<string | undefined>;

export async function credentialsFor(
  { baseUrl, secretHeaders: names = [] }: Pick<ModelOptions, 'baseUrl' | 'secretHeaders'>,
  keyFor: KeyStore,
): Promise<Credentials> {
  const secretHeaders: Record<string, string> = {};
  for (const name of names.map((each) => each.toLowerCase())) {
    const value = await keyFor(baseUrl, name);
    if (!value)
      throw new InputError(
        `The header ${name} has no stored value. Enter it under Secret headers in the model’s options.`,
      );
    secretHeaders[name] = value;
  }
  return { key: await keyFor(baseUrl), secretHeaders };
}

/** The values to mask in whatever comes back from a call. */
export const secretsOfCall = (url: string, { key = '', secretHeaders = {} }: Credentials): string[] =>
  credentialsAmong([
    ...[key, ...Object.values(secretHeaders)].map((value) => ['key', value] as const),
    ...new URL(url).searchParams,
  ]);

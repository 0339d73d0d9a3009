import type * as vscode from 'vscode';
import { endpointUrl } from '../../request/seal';

/** A key is stored under its endpoint's URL, so that changing a model's address never takes the key along. So is the value of a secret header. */
export class Keys {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  readonly get = async (baseUrl: string, header?: string): Promise<string | undefined> =>
    this.secrets.get(nameFor(baseUrl, header));

  /** An empty key removes the stored one. */
  async set(baseUrl: string, key: string, header?: string): Promise<void> {
    const name = nameFor(baseUrl, header);
    await (key ? this.secrets.store(name, key) : this.secrets.delete(name));
  }
}

const nameFor = (baseUrl: string, header: string | undefined) =>
  `${header ? `header:${header.toLowerCase()}` : 'key'}:${endpointUrl(baseUrl, '')}`;

import type * as vscode from 'vscode';
import { endpointUrl } from '../../request/seal';

/** A key is stored under its endpoint's URL, so that changing a model's address never takes the key along. */
export class Keys {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  readonly get = async (baseUrl: string): Promise<string | undefined> => this.secrets.get(nameFor(baseUrl));

  /** An empty key removes the stored one. */
  async set(baseUrl: string, key: string): Promise<void> {
    await (key ? this.secrets.store(nameFor(baseUrl), key) : this.secrets.delete(nameFor(baseUrl)));
  }
}

const nameFor = (baseUrl: string) => `key:${endpointUrl(baseUrl, '')}`;

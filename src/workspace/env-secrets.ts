/** Entries of `.env` files whose names say that they are secret. */
import { parse } from 'dotenv';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { readTextFile } from './text-file';
import type { Workspace } from './workspace';

const secretName = /(KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE)?|PWD|CREDENTIALS?|SALT)(_|$)/i;
const publicName = /^(OLD)?PWD$|PUBLI(C|SHABLE)|_(URL|URI|PATH|FILE|DIR|ID|NAME|HOST|ENDPOINT|HEADER|TYPE|PREFIX)$/i;
const placeholder =
  /your|example|placeholder|change.?(me|this)|replace|dummy|redacted|x{4}|\*{3}|\.{3}|^[<[{]|\$[{(]|^\$\w+$/i;

export const isSecretEntry = (name: string, value: string): boolean =>
  value.length >= 12 && secretName.test(name) && !publicName.test(name) && !placeholder.test(value);

/** From the top of each folder. A file that cannot be read cannot reach a prompt either. */
export async function envSecrets(workspace: Workspace): Promise<string[]> {
  const values = new Set<string>();
  for (const folder of workspace.folders) {
    for (const name of await readdir(folder.path).catch(() => [])) {
      if (!/^\.env(\.|$)/i.test(name) || /\.(example|sample|template|dist)$/i.test(name)) continue;
      const { text } = await readTextFile(workspace, path.join(folder.path, name)).catch(() => ({ text: '' }));
      for (const [key, value] of Object.entries(parse(text))) if (isSecretEntry(key, value)) values.add(value);
    }
  }
  return [...values];
}

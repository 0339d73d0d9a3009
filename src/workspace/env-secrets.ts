/** Entries of `.env` files whose names say that they are secret. */
import { parse } from 'dotenv';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { isPlaceholder, isWords, isWorthMasking, unmistakableLength } from './credentials';
import { readTextFile } from './text-file';
import type { Workspace } from './workspace';

const secretName =
  /((API|ACCESS|AUTH|PRIVATE|SECRET|SIGNING|ENCRYPTION|MASTER)_?KEY(_BASE)?|TOKEN|SECRET|(^|_)PASS|PASS(WORD|WD|PHRASE)|_PWD|CREDENTIALS?|_SALT)(_(\d|V\d|PROD\w*|DEV|TEST|STAGING|LIVE))?$/i;
const notSecret =
  /PUBLI(C|SHABLE)|(PAGE|NEXT|CONTINUATION|CURSOR|SYNC|CACHE|SORT|PRIMARY|PARTITION|IDEMPOTENCY)_?(TOKEN|KEY)$/i;

/** A short number is a count or a switch, unless its name says that it is a password. */
const isSetting = (name: string, value: string) =>
  value.length < 4 || (/^[\d.]{1,11}$/.test(value) && !/PASS(WORD|WD)|_PWD|SECRET/i.test(name));

/** Any other name that ends in KEY may as well be that of a cookie or a cache entry, so its value decides. */
export function isSecretEntry(name: string, value: string): boolean {
  if (notSecret.test(name) || isPlaceholder(value) || isSetting(name, value)) return false;
  return secretName.test(name) || (/(^|_)KEY$/i.test(name) && value.length >= unmistakableLength && !isWords(value));
}

/** A value that could be an ordinary word or number is a secret only together with its name. */
function secretsOfEntry(name: string, value: string): string[] {
  if (!isSecretEntry(name, value)) return [];
  if (isWorthMasking(value)) return [value];
  return ['=', ' = ', ': '].flatMap((sign) => ['', '"', "'"].map((quote) => name + sign + quote + value + quote));
}

const deepest = 2;
const mostDirectories = 300;
const listedMilliseconds = 10_000;
const isEnvFile = (name: string) => /^\.env(rc$|\.|$)/i.test(name) && !/\.(example|sample|template|dist)$/i.test(name);

async function envFilesBelow(root: string, depth: number): Promise<string[]> {
  const files = [] as string[];
  const directories = [{ directory: root, level: 0 }];
  for (const { directory, level } of directories) {
    for (const entry of await readdir(directory, { withFileTypes: true }).catch(() => [])) {
      const { name } = entry;
      if (!entry.isDirectory()) {
        if (isEnvFile(name)) files.push(path.join(directory, name));
      } else if (level < depth && directories.length < mostDirectories && !/^(\.|node_modules$)/.test(name)) {
        directories.push({ directory: path.join(directory, name), level: level + 1 });
      }
    }
  }
  return files;
}

/** This is asked at every keystroke, so the list of those in subfolders may be a few seconds old. */
const nested = new Map<string, { at: number; files: Promise<string[]> }>();

/** A file that cannot be read cannot reach a prompt either. */
export async function envSecrets(workspace: Workspace): Promise<string[]> {
  const values = new Set<string>();
  for (const { path: root } of workspace.folders) {
    let listed = nested.get(root);
    if (!listed || Date.now() - listed.at > listedMilliseconds)
      nested.set(root, (listed = { at: Date.now(), files: envFilesBelow(root, deepest) }));
    for (const file of new Set([...(await envFilesBelow(root, 0)), ...(await listed.files)])) {
      const { text } = await readTextFile(workspace, file).catch(() => ({ text: '' }));
      for (const [name, value] of Object.entries(parse(text)))
        for (const secret of secretsOfEntry(name, value)) values.add(secret);
    }
  }
  return [...values];
}

import { applyEdits, modify, type JSONPath } from 'jsonc-parser';
import path from 'node:path';
import { configPath } from '../workspace/config';
import { InputError } from '../workspace/errors';
import { findInAnyCase } from '../workspace/text-file';
import type { Environment } from './environment';
import { rewriteFile } from './tools/rewrite-file';

/** Sets one value and keeps the comments. -1 in the path adds to a list. Gives the file. */
export async function editConfig(
  { sources, editor }: Environment,
  at: JSONPath,
  value: unknown,
  folder = sources().folders[0],
): Promise<string> {
  if (!folder) throw new InputError('Open a folder first: this is kept in its configuration.');
  const file = (await findInAnyCase(folder.path, configPath)) ?? path.join(folder.path, configPath);
  const formattingOptions = { insertSpaces: true, tabSize: 2, insertFinalNewline: true };
  await rewriteFile({ workspace: sources(), editor }, file, (text) =>
    applyEdits(text, modify(text, at, value, { formattingOptions })),
  );
  return file;
}

import { parse, stripComments, type ParseError } from 'jsonc-parser';
import type * as z from 'zod';
import { describeIssues, InputError, syntaxProblem } from './errors';
import { readTextFile, replacementMark } from './text-file';
import { confine, type Workspace } from './workspace';

/** A settings file, with comments and trailing commas. The saved text counts: a half-typed edit must not take effect. */
export async function readJsonFile<Schema extends z.ZodType>(
  workspace: Workspace,
  file: string,
  schema: Schema,
): Promise<z.infer<Schema>> {
  await confine(workspace, file);
  // JSON is UTF-8 for every program that reads it, whatever the editor's setting.
  const { text, replaced } = await readTextFile(
    { ...workspace, unsavedText: () => undefined, decode: undefined },
    file,
  );
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const lineAt = (offset: number) => text.slice(0, offset).split('\n').length;
  if (errors[0]) throw new InputError(`${syntaxProblem(errors[0].error)} on line ${lineAt(errors[0].offset)}`);
  // In a comment such a byte does no harm. In a value it would change a path or a command.
  const damaged = replaced ? stripComments(text, ' ').indexOf(replacementMark) : -1;
  if (damaged >= 0) throw new InputError(`line ${lineAt(damaged)} is not valid UTF-8`);
  const parsed = schema.safeParse(json ?? {});
  if (!parsed.success) throw new InputError(describeIssues(parsed.error));
  return parsed.data;
}

import { parse, type ParseError } from 'jsonc-parser';
import type * as z from 'zod';
import { describeIssues, InputError, syntaxProblem } from './errors';
import { readTextFile } from './text-file';
import { confine, type Workspace } from './workspace';

/** A settings file, with comments and trailing commas. The saved text counts: a half-typed edit must not take effect. */
export async function readJsonFile<Schema extends z.ZodType>(
  workspace: Workspace,
  file: string,
  schema: Schema,
): Promise<z.infer<Schema>> {
  await confine(workspace, file);
  const { text } = await readTextFile({ ...workspace, unsavedText: () => undefined }, file);
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0])
    throw new InputError(
      `${syntaxProblem(errors[0].error)} on line ${text.slice(0, errors[0].offset).split('\n').length}`,
    );
  const parsed = schema.safeParse(json ?? {});
  if (!parsed.success) throw new InputError(describeIssues(parsed.error));
  return parsed.data;
}

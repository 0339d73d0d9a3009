import { parse, stripComments, visit, type ParseError } from 'jsonc-parser';
import type * as z from 'zod';
import { hasSameItems } from '../shared/lists';
import { describeIssues, LineError, syntaxProblem } from './errors';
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
  if (errors[0]) {
    const line = lineAt(errors[0].offset);
    throw new LineError(`${syntaxProblem(errors[0].error)} on line ${line}`, line);
  }
  // In a comment such a byte does no harm. In a value it would change a path or a command.
  const damaged = replaced ? stripComments(text, ' ').indexOf(replacementMark) : -1;
  if (damaged >= 0) throw new LineError(`line ${lineAt(damaged)} is not valid UTF-8`, lineAt(damaged));
  const parsed = schema.safeParse(json ?? {});
  if (!parsed.success) throw new LineError(describeIssues(parsed.error), lineAt(offsetOfFault(text, parsed.error)));
  return parsed.data;
}

/** Where the first field at fault is. A schema may have lifted it out of a wrapper, so only its path's end must match. */
function offsetOfFault(text: string, { issues: [issue] }: z.ZodError): number {
  const wanted = [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
  let best = { offset: 0, depth: Infinity };
  visit(text, {
    onObjectProperty(name, offset, _length, _line, _column, parents) {
      const at = [...parents(), name];
      const isAtFault = wanted.length > 0 && hasSameItems(at.slice(-wanted.length), wanted);
      if (isAtFault && at.length < best.depth) best = { offset, depth: at.length };
    },
  });
  return best.offset;
}

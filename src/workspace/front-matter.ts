import { parseDocument } from 'yaml';
import { InputError } from './errors';

export interface FrontMatter {
  /** Values are text or lists of text, under their keys in lower case. */
  readonly fields: Readonly<Record<string, unknown>>;
  readonly body: string;
  /** How many lines of the file stand before the body. */
  readonly bodyOffset: number;
}

/** Throws, naming the line, if the header cannot be read. */
export function splitFrontMatter(text: string): FrontMatter {
  const opening = /^\s*---[ \t]*\n/.exec(text)?.[0];
  if (!opening) return { fields: {}, body: text, bodyOffset: 0 };
  const lineCount = (some: string) => some.split('\n').length - 1;
  const rest = text.slice(opening.length);
  const closing = /^---[ \t]*(\n+|$)/m.exec(rest);
  if (!closing) throw new InputError(`the header that opens on line ${lineCount(opening)} is not closed with ---`);
  const header = rest.slice(0, closing.index).trimEnd();
  const document = parseDocument(header.split('\n').map(quoted).join('\n'), { schema: 'failsafe', uniqueKeys: false });
  const [error] = document.errors;
  if (error)
    throw new InputError(`its header is not valid YAML on line ${lineCount(opening) + (error.linePos?.[0].line ?? 1)}`);
  const fields: unknown = document.toJS();
  const body = rest.slice(closing.index + closing[0].length);
  return {
    fields: Object.fromEntries(Object.entries(fields ?? {}).map(([key, value]) => [key.toLowerCase(), value])),
    body,
    bodyOffset: lineCount(text) - lineCount(body),
  };
}

/** Editors write `globs: *.ts`, and people `description: Use when: x`. Neither is YAML until it is quoted. */
function quoted(line: string): string {
  const [, start, value] = /^([\w-]+:[ \t]+|\s*-[ \t]+(?=[*{!@]))(\S.*)$/.exec(line) ?? [];
  if (start === undefined || value === undefined) return line;
  const bare =
    /^\[([^"']*)\]\s*$/.exec(value)?.[1] ??
    (/^[*{!@`]|^[^"'[|>#].*: |^"[^"\\]*"\s*[^\s#]/.test(value) ? value : undefined);
  return bare === undefined ? line : start + JSON.stringify(bare.trim());
}

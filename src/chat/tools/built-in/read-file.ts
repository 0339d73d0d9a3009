import * as z from 'zod';
import { digestOf } from '../../../request/request';
import { linesOf, readTextFile, replacementMark, type TextFile } from '../../../workspace/text-file';
import { Page } from '../page';
import { withToolPath } from '../paths';
import { defineTool, Refusal } from '../tool';

const longestLine = 8000;

export const readFile = defineTool({
  name: 'read_file',
  description: 'Read a text file in the workspace, with line numbers. Give a line range when you need only part of it.',
  input: z.object({
    path: z.string().describe('Path from the workspace root'),
    start_line: z.int().min(1).optional().describe('First line, counted from 1'),
    end_line: z.int().min(1).optional().describe('Last line, included'),
    start_column: z.int().min(1).optional().describe('Only to continue a line that was cut'),
  }),
  async run({ path, ...range }, { workspace }) {
    const read = await withToolPath(workspace, path, async (file) => ({
      file,
      ...(await readTextFile(workspace, file)),
    }));
    return {
      text: numbered(path, linesOf(read.text), range, notesOn(read)),
      saw: { file: read.file, digest: digestOf(read.text) },
    };
  },
});

/** What the model should know of a file's text. */
export function notesOn({ unsaved, replaced }: TextFile): string[] {
  if (replaced) return [`[Bytes that the file’s encoding cannot read were replaced with ${replacementMark}.]`];
  return unsaved ? ['[This text has changes that are not saved yet.]'] : [];
}

function numbered(path: string, lines: string[], range: Partial<Record<string, number>>, notes: string[]): string {
  const { start_line: first = 1, end_line: end = Infinity, start_column: column = 1 } = range;
  if (!lines.length) return `${path} was read, and is empty.`;
  if (first > lines.length || end < first) {
    throw new Refusal(
      `the range must lie within the file, and ${path} has ${lines.length} lines`,
      'Read it from the start',
      'read_file',
      { path },
    );
  }
  const page = new Page(500);
  for (let number = first; number <= Math.min(end, lines.length); number++) {
    const from = number === first ? column - 1 : 0;
    if (!page.add(`${number}\t${cutLine(lines[number - 1] ?? '', number, from)}`)) {
      return page.text(
        ...notes,
        `[Cut after line ${number - 1} of ${lines.length}. For the rest, call again with start_line ${number}.]`,
      );
    }
  }
  return page.text(...notes);
}

function cutLine(line: string, number: number, from: number): string {
  const to = from + longestLine;
  const rest = ` [Line cut. For the rest, call again with start_line ${number} and start_column ${to + 1}.]`;
  return line.slice(from, to) + (line.length > to ? rest : '');
}

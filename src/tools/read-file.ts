import * as z from 'zod';
import { InputError } from '../workspace/errors';
import { linesOf, readTextFile } from '../workspace/text-file';
import { Page } from './page';
import { withToolPath } from './paths';
import { defineTool } from './tool';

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
  async run({ path, start_line: first = 1, end_line: end = Infinity, start_column: column = 1 }, { workspace }) {
    const { text, unsaved } = await withToolPath(workspace, path, (file) => readTextFile(workspace, file));
    const lines = linesOf(text);
    if (!lines.length) return `${path} is empty.`;
    if (first > lines.length) throw new InputError(`${path} has only ${lines.length} lines`);
    if (end < first) throw new InputError('end_line is before start_line');
    const notes = unsaved ? ['[This text has changes that are not saved yet.]'] : [];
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
  },
});

function cutLine(line: string, number: number, from: number): string {
  const to = from + longestLine;
  const rest = ` [Line cut. For the rest, call again with start_line ${number} and start_column ${to + 1}.]`;
  return line.slice(from, to) + (line.length > to ? rest : '');
}

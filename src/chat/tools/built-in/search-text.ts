import * as z from 'zod';
import { InputError } from '../../../workspace/errors';
import { literalPattern } from '../../../workspace/literal-pattern';
import { searchEach } from '../../../workspace/pattern';
import { linesOf, readTextFile } from '../../../workspace/text-file';
import { shownPath } from '../../../workspace/workspace';
import { Page } from '../page';
import { filesAt } from '../paths';
import { defineTool } from '../tool';

const shownAround = 120;

export const searchText = defineTool({
  name: 'search_text',
  description:
    'Find the lines in workspace files that hold some text, in any letter case. Use it to locate code before reading it.',
  input: z.object({
    query: z.string().describe('Text to find'),
    regex: z.boolean().optional().describe('Treat the query as a JavaScript regular expression'),
    path: z.string().optional().describe('File or folder to search; the whole workspace if left out'),
    offset: z.int().min(0).optional().describe('Matches to skip, to continue a list that was cut'),
  }),
  async run({ query, regex, path, offset = 0 }, { workspace, signal }) {
    if (!query) throw new InputError('the query is empty');
    const pattern = new RegExp(regex ? query : literalPattern(query), 'i');
    const page = new Page(100);
    let seen = 0;
    let searched = 0;
    let unreadable = 0;
    let replaced = 0;
    for await (const { file, skipped } of filesAt(workspace, path)) {
      signal.throwIfAborted();
      if (skipped) continue;
      const read = await readTextFile(workspace, file).catch(() => void unreadable++);
      if (!read) continue;
      searched++;
      if (read.replaced) replaced++;
      const lines = linesOf(read.text);
      for (const [index, column] of searchEach(pattern, lines).entries()) {
        if (column < 0 || seen++ < offset) continue;
        if (!page.add(`${shownPath(workspace, file)}:${index + 1}: ${around(lines[index] ?? '', column)}`)) {
          return page.text(`[Cut. For the rest, call again with offset ${seen - 1}, or narrow the search.]`);
        }
      }
    }
    const notes = [
      ...(unreadable ? [`[Not searched, being binary, too large or unreadable: ${unreadable} of the files.]`] : []),
      ...(replaced
        ? [`[Searched with bytes replaced that their encoding cannot read: ${replaced} of the files.]`]
        : []),
    ];
    return page.lines.length
      ? page.text(...notes)
      : page.text(`No ${seen ? 'further ' : ''}match in ${searched} files.`, ...notes);
  },
});

function around(line: string, column: number): string {
  const from = Math.max(0, column - shownAround);
  const to = column + shownAround;
  return `${from ? '…' : ''}${line.slice(from, to).trim()}${to < line.length ? '…' : ''}`;
}

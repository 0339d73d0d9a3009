import * as z from 'zod';
import { shownPath } from '../../../workspace/workspace';
import { Page } from '../page';
import { filesAt } from '../paths';
import { defineTool } from '../tool';

export const listFiles = defineTool({
  name: 'list_files',
  description:
    'List the files in a workspace folder and its subfolders, without ignored ones. Use it to learn the layout.',
  input: z.object({
    path: z.string().optional().describe('Folder to list; the whole workspace if left out'),
    offset: z.int().min(0).optional().describe('Files to skip, to continue a list that was cut'),
  }),
  async run({ path, offset = 0 }, { workspace, signal }) {
    const page = new Page(300);
    let seen = 0;
    for await (const { file, skipped } of filesAt(workspace, path)) {
      signal.throwIfAborted();
      if (skipped || seen++ < offset) continue;
      if (!page.add(shownPath(workspace, file))) {
        return page.text(`[Cut. For the rest, call again with offset ${seen - 1}, or list a subfolder.]`);
      }
    }
    return (
      page.text() || (seen ? `There are only ${seen} files.` : 'There are no files here, other than ignored ones.')
    );
  },
});

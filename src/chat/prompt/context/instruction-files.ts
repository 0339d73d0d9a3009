import type { InstructionFile } from '../../../inspection/arrival';
import type { Workspace } from '../../../workspace/workspace';
import { gatherInstructions } from './instructions';

/**
 * The workspace's instruction files, to be looked for in a request that another program assembled. That program is
 * expected to send those of the first of `kinds` that the workspace has, with what they import. The user's own
 * files are not looked for: the program may run with another home, or as another user.
 */
export async function instructionFiles(workspace: Workspace, kinds: readonly RegExp[]): Promise<InstructionFile[]> {
  const parts = await gatherInstructions({ ...workspace, user: undefined }, []);
  // The key of an imported file goes on from that of the file which imports it.
  const isOf = (kind: RegExp | undefined, key: string) => kind?.test(key.replace(/(\.mdc?)@.*/i, '$1')) === true;
  const read = kinds.find((kind) => parts.some(({ key }) => isOf(kind, key)));
  return parts.flatMap(({ key, source, text, scope, leftOut }) => {
    if (!source || !text || leftOut?.kind === 'broken') return [];
    const { file, path, headingLines = 2 } = source;
    return {
      file,
      path,
      text: text.slice(text.indexOf('\n\n') + 2),
      firstLine: 3 - headingLines,
      optional: !isOf(read, key) || scope !== undefined || leftOut?.kind === 'spare',
    };
  });
}

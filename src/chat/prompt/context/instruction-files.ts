import type { InstructionFile } from '../../../inspection/arrival';
import type { Workspace } from '../../../workspace/workspace';
import { gatherInstructions } from './instructions';

/** The workspace's instruction files, to be looked for in a request that another program assembled. */
export async function instructionFiles(workspace: Workspace): Promise<InstructionFile[]> {
  return (await gatherInstructions(workspace, [])).flatMap(({ source, text, scope, leftOut }) => {
    if (!source || !text || leftOut?.kind === 'broken') return [];
    const { file, path, headingLines = 2 } = source;
    return {
      file,
      path,
      text: text.slice(text.indexOf('\n\n') + 2),
      firstLine: 3 - headingLines,
      scoped: scope !== undefined || leftOut?.kind === 'spare',
    };
  });
}

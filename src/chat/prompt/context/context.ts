import * as z from 'zod';
import { snapshotSchema } from '../../../request/part';
import type { Workspace } from '../../../workspace/workspace';
import { gatherExamples } from './examples';
import { gatherInstructions } from './instructions';
import { gatherSkills } from './skills';
import { gatherSystem, today } from './system';

/** What stands before the conversation. A chat freezes it when first sent, which keeps the prefix stable. */
export const contextSchema = z.object({ date: z.string(), parts: z.array(snapshotSchema) });
export type Context = z.infer<typeof contextSchema>;

/** `nested` are the workspace's files that match `nestedPattern`. */
export async function gatherContext(
  workspace: Workspace,
  nested: readonly string[] = [],
  date = today(),
): Promise<Context> {
  const layers = await Promise.all([
    gatherSystem(workspace, date),
    gatherInstructions(workspace, nested),
    gatherSkills(workspace, nested),
    gatherExamples(workspace),
  ]);
  return { date, parts: layers.flat() };
}

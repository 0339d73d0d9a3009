import * as z from 'zod';
import type { Workspace } from '../workspace/workspace';
import { gatherInstructions } from './instructions';
import { snapshotSchema } from './part';
import { gatherSystem, today } from './system';

/** What stands before the conversation. A chat freezes it when first sent, which keeps the prefix stable. */
export const contextSchema = z.object({ date: z.string(), parts: z.array(snapshotSchema) });
export type Context = z.infer<typeof contextSchema>;

export async function gatherContext(workspace: Workspace, date = today()): Promise<Context> {
  const layers = await Promise.all([gatherSystem(workspace, date), gatherInstructions(workspace)]);
  return { date, parts: layers.flat() };
}

import type { Context } from '../../../rounds/turns';
import type { Workspace } from '../../../workspace/workspace';
import { gatherExamples } from './examples';
import { gatherInstructions } from './instructions';
import { gatherSkills } from './skills';
import { gatherSystem, today } from './system';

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

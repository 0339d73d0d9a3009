/** A skill costs its name and description until the model asks for the rest. */
import path from 'node:path';
import { asBroken, because, toolKey, type Part, type Snapshot } from '../../../request/part';
import { reasonOf } from '../../../workspace/errors';
import { filesIn } from '../../../workspace/files-in';
import { splitFrontMatter } from '../../../workspace/front-matter';
import { shownPath, type Workspace } from '../../../workspace/workspace';
import { snapshotFile } from '../file-snapshot';

export const skillTool = 'read_skill';
const skillName = /(^|[\\/])SKILL\.md$/i;
const directories = ['.agents/skills', '.claude/skills', '.cursor/skills', '.github/skills'];

export async function gatherSkills(workspace: Workspace, nested: readonly string[]): Promise<Snapshot[]> {
  const known = await Promise.all(
    workspace.folders.flatMap((folder) => directories.map((each) => filesIn(folder, each, skillName))),
  );
  const parts: Snapshot[] = [];
  for (const file of new Set([
    ...known.flat().map((each) => each.file),
    ...nested.filter((each) => skillName.test(each)),
  ])) {
    const key = `skill/${shownPath(workspace, file)}`;
    const part = await snapshotFile(workspace, {
      key,
      layer: 'instructions',
      author: 'your team',
      file,
      confined: true,
    });
    parts.push(part.leftOut ? part : described(part, path.basename(path.dirname(file)), parts));
  }
  return parts;
}

function described(part: Snapshot, directoryName: string, earlier: readonly Snapshot[]): Snapshot {
  const refused = (reason: string) => ({ ...part, text: '', leftOut: because(reason) });
  try {
    const { fields } = splitFrontMatter(part.text);
    const skill = typeof fields.name === 'string' && fields.name ? fields.name : directoryName;
    const twin = earlier.find((each) => each.skill === skill);
    if (typeof fields.description !== 'string' || !fields.description.trim())
      return refused('its header has no description');
    if (fields['disable-model-invocation'] === 'true') return refused('it is not for the model to choose');
    if (twin) return refused(`${twin.label} has a skill of that name`);
    const notes = [...(part.notes ?? []), 'name and description'];
    return { ...part, skill, notes, text: `Skill ${skill}: ${fields.description.trim()}` };
  } catch (error) {
    return asBroken(refused(reasonOf(error)));
  }
}

/** Descriptions are of no use without the tool that reads a skill, and the tool is of none without them. */
export function withoutIdleSkills(parts: readonly Part[], context: readonly Snapshot[]): Part[] {
  const skills = new Set(context.flatMap(({ key, skill }) => (skill ? [key] : [])));
  const isTool = ({ key }: Part) => key === toolKey(skillTool);
  if (!skills.size) return parts.filter((part) => !isTool(part));
  const hasTool = parts.some((part) => isTool(part) && !part.leftOut);
  const hasSkill = parts.some(({ key, leftOut }) => skills.has(key) && !leftOut);
  return parts.map((part) => {
    if (part.leftOut) return part;
    if (skills.has(part.key) && !hasTool) return { ...part, leftOut: because(`${skillTool} is not sent`) };
    return isTool(part) && !hasSkill ? { ...part, leftOut: because('no skill is sent') } : part;
  });
}

import { findInAnyCase } from '../workspace/text-file';
import type { Workspace } from '../workspace/workspace';
import { framed, snapshotFile } from './file-snapshot';
import type { Snapshot } from './part';

export const instructionPaths = ['AGENTS.md', 'CLAUDE.md', '.github/copilot-instructions.md'];

export async function gatherInstructions(workspace: Workspace): Promise<Snapshot[]> {
  const parts: Snapshot[] = [];
  const labelOfText = new Map<string, string>();
  for (const folder of workspace.folders) {
    for (const relative of instructionPaths) {
      const file = await findInAnyCase(folder.path, relative);
      if (!file) continue;
      const identity = {
        id: `instructions/${folder.name}/${relative}`,
        layer: 'instructions',
        author: 'your team',
      } as const;
      const part = await snapshotFile(workspace, { ...identity, file, confined: true });
      const text = part.text.trim();
      const twin = labelOfText.get(text);
      if (part.leftOut) parts.push(part);
      else if (!text) parts.push({ ...part, leftOut: 'it is empty' });
      else if (twin) parts.push({ ...part, text: '', leftOut: `it has the same text as ${twin}` });
      else {
        labelOfText.set(text, part.label);
        parts.push(framed(part, `Instructions from ${part.label}:\n\n`, part.text.trimEnd()));
      }
    }
  }
  return parts;
}

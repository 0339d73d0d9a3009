import type { Workspace } from '../workspace/workspace';
import { gatherContext, type Context } from './context';
import type { Turn } from './conversation';
import { fileDocument } from './documents';
import type { Snapshot } from './part';

/** How the workspace now differs from what a chat froze. */
export interface Staleness {
  /** The parts that would change, appear or go. */
  readonly parts: readonly Snapshot[];
  /** Today's context, if it differs. */
  readonly context?: Context;
  /** Today's text of each attached file that differs. */
  readonly documents: readonly Snapshot[];
}

export async function findStaleness(
  workspace: Workspace,
  frozen: Context | undefined,
  turns: readonly Turn[],
): Promise<Staleness> {
  const documents: Snapshot[] = [];
  for (const old of turns.flatMap((turn) => (turn.kind === 'user' ? turn.documents : []))) {
    if (!old.source || old.leftOut) continue;
    const current = await fileDocument(workspace, old.id, old.source.file, old.source.lines);
    if (!same(old, current)) documents.push(current);
  }
  if (!frozen) return { parts: documents, documents };
  const context = await gatherContext(workspace, frozen.date);
  const changed = [
    ...frozen.parts.filter((old) => !context.parts.some((current) => same(old, current))),
    ...context.parts.filter((current) => !frozen.parts.some((old) => old.id === current.id)),
  ];
  return { parts: [...changed, ...documents], documents, context: changed.length ? context : undefined };
}

const same = (a: Snapshot, b: Snapshot) => a.id === b.id && a.text === b.text && a.leftOut === b.leftOut;

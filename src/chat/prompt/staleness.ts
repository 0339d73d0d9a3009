import type { Snapshot } from '../../request/part';
import { isRedactionOf } from '../../request/redact';
import { newId, type Entry } from '../../rounds/log/entries';
import type { Attachment, Context } from '../../rounds/turns';
import { gatherContext } from './context/context';
import { documentKey } from './question/attachment';
import { attachedFile, gatherDocuments, type Sources } from './question/documents';

/** A message's documents. One that is still held names its attachments, and is gathered afresh. */
export interface Frozen {
  readonly id: string;
  readonly documents: readonly Snapshot[];
  readonly attachments: readonly Attachment[];
  readonly heldAttachments?: readonly Attachment[];
}

/** How the workspace now differs from what a chat froze. */
export interface Staleness {
  /** The parts that would change, appear or go. */
  readonly parts: readonly Snapshot[];
  /** Today's context, if it differs. */
  readonly context?: Context;
  /** Today's text of each file that was sent and now differs. */
  readonly documents: readonly Snapshot[];
  /** Today's documents for each held message, by its id. */
  readonly held: ReadonlyMap<string, Snapshot[]>;
}

export async function findStaleness(
  sources: Sources,
  nested: readonly string[],
  frozen: Context | undefined,
  messages: readonly Frozen[],
): Promise<Staleness> {
  const context = frozen && (await gatherContext(sources, nested, frozen.date));
  const changedContext = differences(frozen?.parts ?? [], context?.parts ?? []);
  const parts = [...changedContext];
  const documents: Snapshot[] = [];
  const held = new Map<string, Snapshot[]>();
  for (const message of messages) {
    if (message.heldAttachments) {
      const current = await gatherDocuments(sources, message.heldAttachments);
      held.set(message.id, current);
      parts.push(...differences(message.documents, current));
      continue;
    }
    for (const old of message.documents) {
      if (!old.source || old.leftOut || old.image) continue;
      const attachment = message.attachments.find((each) => documentKey(each) === old.key);
      const current = await attachedFile(sources, old.key, attachment?.kind === 'file' ? attachment : old.source);
      if (!same(old, current)) documents.push(current);
    }
  }
  return { parts: [...parts, ...documents], documents, held, context: changedContext.length ? context : undefined };
}

function differences(before: readonly Snapshot[], now: readonly Snapshot[]): Snapshot[] {
  const unmatched = new Map(now.map((part) => [part.key, part]));
  const changed = before.filter((old) => {
    const current = unmatched.get(old.key);
    return !unmatched.delete(old.key) || !current || !same(old, current);
  });
  return [...changed, ...unmatched.values()];
}

/** A selection's heading names its lines, and one that has only moved has not changed. */
const ownText = ({ layer, source, text }: Snapshot) =>
  layer === 'documents' && source?.lines ? text.slice(text.indexOf('\n')) : text;

const same = (old: Snapshot, current: Snapshot) =>
  isRedactionOf(ownText(old), ownText(current)) &&
  old.leftOut?.text === current.leftOut?.text &&
  old.scope?.directory === current.scope?.directory &&
  old.image?.base64 === current.image?.base64;

/** The entries that give a chat today's text. */
export function refreshEntries({ context, documents }: Staleness): Entry[] {
  const entries: Entry[] = context ? [{ type: 'context', id: newId(), context }] : [];
  return documents.length ? [...entries, { type: 'refresh', id: newId(), documents: [...documents] }] : entries;
}

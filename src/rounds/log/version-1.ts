/**
 * Reads what version 1 of the log stored. There a part's key was called `id`, and its state was a sentence with some
 * flags beside it. A chat that began in version 1 gets newer entries after its own, so each part is judged by its fields.
 */
import { isObject, listOf, textOf, type JsonObject } from '../../formats/json';
import { because, type Reason } from '../../request/part';

function reasonKind({ leftOut, switchedOff, spare, broken }: JsonObject): Reason['kind'] {
  if (broken) return 'broken';
  if (switchedOff) return spare && leftOut !== 'switched off' ? 'spare' : 'switchedOff';
  return textOf(leftOut).startsWith('locked until ') ? 'locked' : 'skipped';
}

export function upgradedPart(stored: unknown): unknown {
  if (!isObject(stored) || !('id' in stored)) return stored;
  const { id, leftOut, switchedOff, notes, ...unchanged } = stored;
  const otherNotes = listOf(notes).filter((note) => note !== 'edited');
  return {
    ...unchanged,
    key: id,
    ...(typeof leftOut === 'string' && { leftOut: because(leftOut, reasonKind(stored)) }),
    ...(leftOut === undefined && switchedOff === true && { placeholder: true }),
    ...(listOf(notes).includes('edited') && { edited: true }),
    ...(otherNotes.length > 0 && { notes: otherNotes }),
  };
}

/** Only the words of an error said that the model's set-up was at fault. */
const upgradedReply = (stored: unknown) =>
  isObject(stored) && textOf(stored.error).includes('Set Up Model') ? { ...stored, needsSetUp: true } : stored;

/** The lists of parts in a message, a refresh, a context and a compaction, and the fields that lead to them. */
const partLists = new Set(['documents', 'found', 'parts']);
const holders = new Set(['context', 'choice', 'recall']);

/** An entry, or a choice that was kept outside the log, with its parts in today's form. */
export function upgraded(stored: unknown): unknown {
  if (!isObject(stored)) return stored;
  const fields = Object.entries(stored).map(([name, value]) => {
    if (partLists.has(name) && Array.isArray(value)) return [name, value.map(upgradedPart)];
    if (name === 'reply') return [name, upgradedReply(value)];
    return [name, holders.has(name) ? upgraded(value) : value];
  });
  return Object.fromEntries(fields);
}

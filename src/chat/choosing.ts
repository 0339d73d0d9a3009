/** The user's switches and edits, as entries of a chat. */
import { boundToParts, textsOf, type Choice } from '../request/choices';
import type { Prompt } from '../request/part';
import type { Chat } from '../rounds/chat';
import { newId, type Entry } from '../rounds/log/entries';
import { holdsSecret, type SecretScanner } from '../rounds/withhold';
import { promptOf, type Prepared } from './prepare';
import { unboundCount } from './prompt/binding';
import type { Staleness } from './prompt/staleness';

export const choiceEntry = (choice: Choice, prompt: Prompt = []): Entry => ({
  type: 'choice',
  id: newId(),
  choice: boundToParts(choice, prompt),
});

export function refreshEntries({ context, documents }: Staleness): Entry[] {
  const entries: Entry[] = context ? [{ type: 'context', id: newId(), context }] : [];
  return documents.length ? [...entries, { type: 'refresh', id: newId(), documents: [...documents] }] : entries;
}

/** How many signed thinking blocks these entries would newly invalidate. */
export function thinkingLostBy(entries: readonly Entry[], chat: Chat, { toolbox, settings }: Prepared): number {
  const unbound = (added: readonly Entry[]) => unboundCount(promptOf(chat.preview(added), toolbox, settings));
  return Math.max(0, unbound(entries) - unbound([]));
}

const editedText = (entry: Entry) => {
  const texts = entry.type === 'choice' ? textsOf(entry.choice) : [];
  return texts.length ? texts.join('\n') : undefined;
};

/** Writes a held choice now, unless it is an edit that holds a secret or must follow one that does. */
export async function releaseIfSafe(entry: Entry, chat: Chat, scanner: SecretScanner): Promise<void> {
  const text = editedText(entry);
  if (text !== undefined) {
    if (await holdsSecret(scanner, text)) return;
    if (chat.heldEntries.find((each) => editedText(each) !== undefined)?.id !== entry.id) return;
  }
  await chat.release(entry.id);
}

/** The choices in force that the log does not have, fit to be stored: an edit with a secret switches its part off. */
export async function unsavedChoices(chat: Chat, scanner: SecretScanner): Promise<Choice[]> {
  const held = [...chat.transcript.choices].filter(([id]) => chat.isHeld(id));
  const stored = held.map(async ([, choice]): Promise<Choice[]> => {
    if (!(await holdsSecret(scanner, textsOf(choice)))) return [choice];
    return choice.kind === 'edit' ? [{ kind: 'switch', target: choice.target, on: false }] : [];
  });
  return (await Promise.all(stored)).flat();
}

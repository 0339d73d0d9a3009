import { targetsOf } from '../../request/choices';
import type { Chat } from '../../rounds/chat';
import type { PendingChoice } from '../../rounds/open-chat';
import { portable } from '../draft';
import { attachmentIdOf } from '../prompt/question/attachment';
import { isNewListing } from '../prompt/question/listings';
import type { Session } from '../session';

/**
 * The choices that go along when a draft moves to another chat: those on its attachments, and on the passages and notes
 * that were found for it. They can act on nothing that the other chat has already.
 */
export function choicesOnDraft({ chat, composer, live }: Session, destination: Chat): PendingChoice[] {
  const { attachments } = portable(composer.unsent);
  const ofDraft = (live?.prompt ?? []).filter(({ from }) => from?.step === composer.draft.id);
  const found = new Set(ofDraft.map(({ key }) => key));
  const goesAlong = (key: string) =>
    attachments.some(({ id }) => id === attachmentIdOf(key)) ||
    (found.has(key) && isNewListing(key, destination.transcript.turns));
  return [...chat.transcript.choices].flatMap(([id, choice]) => {
    if (choice.kind === 'edit') return goesAlong(choice.target) ? { id, choice } : [];
    const parts = choice.kind === 'switch' ? targetsOf(choice).filter(goesAlong) : [];
    return parts.length ? { id, choice: { ...choice, parts } } : [];
  });
}

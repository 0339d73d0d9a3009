import * as z from 'zod';
import { newId, type EntryOf } from '../history/entries';
import {
  attachmentPrefix,
  attachmentSchema,
  gatherDocuments,
  type Attachment,
  type Sources,
} from '../prompt/documents';

/** A message that has not been approved yet. Its id becomes the message's, so choices made on its parts last. */
export const draftSchema = z.object({
  id: z.string(),
  text: z.string(),
  attachments: z.array(attachmentSchema).readonly(),
  /** Set when it rewrites an earlier question: the step that it will follow. */
  follows: z.string().nullable().optional(),
});
export type Draft = Readonly<z.infer<typeof draftSchema>>;

export const emptyDraft = (): Draft => ({ id: newId(), text: '', attachments: [] });
export const isEmpty = ({ text, attachments }: Draft): boolean => !text.trim() && !attachments.length;

export function withAttachments(draft: Draft, added: readonly Attachment[]): Draft {
  const byPrefix = new Map([...draft.attachments, ...added].map((each) => [attachmentPrefix('', each), each]));
  return { ...draft, attachments: [...byPrefix.values()] };
}

/** Several drafts as one, under the id of the first. */
export function merged(first: Draft, ...others: readonly Draft[]): Draft {
  const text = [first, ...others]
    .map((draft) => draft.text)
    .filter(Boolean)
    .join('\n\n');
  return withAttachments(
    { ...first, text },
    others.flatMap((draft) => draft.attachments),
  );
}

export async function messageOf({ id, text, attachments }: Draft, sources: Sources): Promise<EntryOf<'message'>> {
  return {
    type: 'message',
    id,
    text,
    attachments: [...attachments],
    documents: await gatherDocuments(sources, id, attachments),
  };
}

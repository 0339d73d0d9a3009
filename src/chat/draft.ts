import * as z from 'zod';
import { newId, type EntryOf } from '../rounds/log/entries';
import { attachmentSchema, type Attachable } from '../rounds/turns';
import { gatherDocuments, type Sources } from './prompt/question/documents';

const writtenSchema = z.object({ id: z.string(), text: z.string(), attachments: z.array(attachmentSchema).readonly() });

/** A message that has not been approved yet. Its id becomes the message's. */
export const draftSchema = writtenSchema.extend({
  /** Set when it rewrites an earlier question: the step that it will follow, and the draft that it displaced. */
  rewriting: z.object({ follows: z.string().nullable(), setAside: writtenSchema }).optional(),
});
export type Draft = Readonly<z.infer<typeof draftSchema>>;

export const emptyDraft = (): Draft => ({ id: newId(), text: '', attachments: [] });
export const isEmpty = ({ text, attachments }: Draft): boolean => !text.trim() && !attachments.length;

const placeOf = (each: Attachable) =>
  JSON.stringify([
    each.kind,
    'file' in each && each.file,
    'lines' in each && each.lines,
    'base64' in each && each.base64,
  ]);

/** What is attached already stays as it is, with the user's choices on it. */
export function withAttachments(draft: Draft, added: readonly (Attachable & { id?: string })[]): Draft {
  const byPlace = new Map(draft.attachments.map((each) => [placeOf(each), each]));
  for (const each of added) if (!byPlace.has(placeOf(each))) byPlace.set(placeOf(each), { id: newId(), ...each });
  return { ...draft, attachments: [...byPlace.values()] };
}

/** Several drafts as one, under the id of the first. */
export function merged(first: Draft, ...others: readonly Draft[]): Draft {
  const text = [first, ...others]
    .map((draft) => draft.text)
    .filter(Boolean)
    .join('\n\n');
  return others.length
    ? withAttachments(
        { ...first, text },
        others.flatMap((draft) => draft.attachments),
      )
    : first;
}

export async function messageOf({ id, text, attachments }: Draft, sources: Sources): Promise<EntryOf<'message'>> {
  return {
    type: 'message',
    id,
    text,
    attachments: [...attachments],
    documents: await gatherDocuments(sources, attachments),
  };
}

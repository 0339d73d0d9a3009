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

/** Two attachments with the same place are one. */
export const placeOf = (each: Attachable): string =>
  JSON.stringify([
    each.kind,
    'file' in each && each.file,
    'lines' in each && each.lines,
    'base64' in each && each.base64,
  ]);

/** What is attached already stays as it is, with the user's choices on it. */
export function withAttachments(draft: Draft, added: readonly (Attachable & { id?: string })[]): Draft {
  const byPlace = new Map(draft.attachments.map((each) => [placeOf(each), each]));
  for (const each of added)
    if (!byPlace.has(placeOf(each)))
      byPlace.set(placeOf(each), { id: newId(), ...namedApart(each, [...byPlace.values()]) });
  return { ...draft, attachments: [...byPlace.values()] };
}

/** Two documents of one name are taken for one, so a pasted image whose name is taken gets the next free number. */
function namedApart<T extends Attachable>(added: T, others: readonly Attachable[]): T {
  if (added.kind !== 'image') return added;
  const taken = new Set(others.flatMap((each) => (each.kind === 'image' ? each.name : [])));
  let { name } = added;
  for (let number = 1; taken.has(name); number++) name = pastedName(number);
  return { ...added, name };
}

const pastedName = (number: number) => `Pasted image ${number}`;

export const pastedImage = (base64: string): Attachable => ({ kind: 'image', name: pastedName(1), base64 });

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

/** The draft that the user gets back when the messages that they submitted were not sent. */
export function takenBack([first, ...others]: readonly Draft[], typedSince: Draft): Draft {
  if (!first) return typedSince;
  return first.rewriting
    ? { ...merged(first, ...others), rewriting: { ...first.rewriting, setAside: typedSince } }
    : merged(first, ...others, typedSince);
}

/** A draft that can stand in any chat. One that rewrites a question is joined with the draft that it displaced. */
export const portable = ({ rewriting, ...draft }: Draft): Draft =>
  rewriting ? merged(draft, rewriting.setAside) : draft;

export async function messageOf({ id, text, attachments }: Draft, sources: Sources): Promise<EntryOf<'message'>> {
  return {
    type: 'message',
    id,
    text,
    attachments: [...attachments],
    documents: await gatherDocuments(sources, attachments),
  };
}

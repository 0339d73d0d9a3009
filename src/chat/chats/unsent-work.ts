/** What the user has written, chosen or paid for in a chat and its log does not have. It is kept in the chat's side file. */
import * as z from 'zod';
import { outputSchema } from '../../formats/content';
import { newId } from '../../rounds/log/entries';
import { pendingChoiceSchema } from '../../rounds/open-chat';
import { roundsOf } from '../../rounds/transcript';
import { secretsInData, withoutSecretsIn } from '../../rounds/withhold';
import { handReplySchema } from '../by-hand';
import { reviewSchema } from '../compaction/compactor';
import { draftSchema, emptyDraft, isEmpty, portable, takenBack, type Draft } from '../draft';
import { interruptedReply } from '../loop';
import { droppableTexts, type DroppableText, type Session } from '../session';

export const unsentWorkSchema = z.object({
  /** What is in the message box. */
  draft: draftSchema.optional(),
  /** The question and the notes of a request that was not approved. */
  submitted: z.array(draftSchema).default([]),
  choices: z.array(pendingChoiceSchema).default([]),
  handReply: handReplySchema.optional(),
  review: reviewSchema.optional(),
  spareSummary: reviewSchema.shape.summary,
  /** What has arrived of the reply that is on its way. */
  streamed: z.object({ round: z.string(), outputs: z.array(outputSchema) }).optional(),
  /** What is not here because it holds a secret. */
  dropped: z.array(z.enum(droppableTexts)).default([]),
});
export type UnsentWork = z.infer<typeof unsentWorkSchema>;

/** Gives nothing for a chat whose log has everything. */
export async function unsentWorkOf(session: Session): Promise<UnsentWork | undefined> {
  const { chat, composer, compactor } = session;
  // All is taken at one moment, as a message moves from one of these to the next.
  const { draft, unapproved, handReply } = composer;
  const { review, spareSummary } = compactor;
  const dropped = new Set<DroppableText>();
  if (chat.pendingEntries.some(({ type }) => type === 'result')) dropped.add('toolResult');
  const [streamed, stored] = await Promise.all([streamedPart(session), session.storableChoices()]);
  if (stored.dropped) dropped.add('edit');

  async function kept<T>(kind: DroppableText, data: T): Promise<T | undefined> {
    const storable = await session.storable(data);
    if (storable === undefined && data !== undefined) dropped.add(kind);
    return storable;
  }
  async function keptDraft({ rewriting, text, ...rest }: Draft): Promise<Draft> {
    return {
      ...rest,
      text: (await kept('message', text)) ?? '',
      rewriting: rewriting && { ...rewriting, setAside: await keptDraft(rewriting.setAside) },
    };
  }
  const work: UnsentWork = {
    draft: isEmpty(portable(draft)) ? undefined : await keptDraft(draft),
    submitted: await Promise.all(unapproved.map(keptDraft)),
    choices: stored.choices,
    handReply: await kept('handReply', handReply),
    review: await kept('summary', review),
    spareSummary: await kept('summary', spareSummary),
    streamed,
    dropped: [...dropped],
  };
  return Object.values(work).some((field) => (Array.isArray(field) ? field.length : field)) ? work : undefined;
}

async function streamedPart({ chat, runner: { phase }, environment }: Session): Promise<UnsentWork['streamed']> {
  const round = roundsOf(chat.transcript).at(-1)?.id;
  if (phase.kind !== 'replying' || !round || !phase.progress.outputs.length) return undefined;
  const entry = { type: 'reply', id: '', round, reply: interruptedReply(phase.progress.outputs) } as const;
  return { round, outputs: withoutSecretsIn(entry, await secretsInData(environment, entry.reply)).reply.outputs };
}

/** The draft to open a chat with. A message may have reached the log after the work was last saved. */
export function draftIn({ draft = emptyDraft(), submitted }: UnsentWork, isWritten: (id: string) => boolean): Draft {
  const unsent = submitted.filter(({ id }) => !isWritten(id));
  const typed = isWritten(draft.id) ? (draft.rewriting?.setAside ?? emptyDraft()) : draft;
  // Under a new id, the choices on a held message cannot act on what is typed next.
  return { ...takenBack(unsent, typed), id: newId() };
}

/** Puts all but the draft back into a session that has just begun. */
export async function restoreWork(session: Session, work: UnsentWork): Promise<void> {
  const { chat, composer, compactor } = session;
  composer.handReply = work.handReply;
  compactor.review = work.review;
  compactor.spareSummary = work.spareSummary;
  session.dropped = work.dropped;
  await session.takeOver(work.choices);
  const round = chat.transcript.allRounds.find(({ id }) => id === work.streamed?.round);
  if (!round || round.reply || !work.streamed) return;
  await chat.record({ type: 'reply', id: newId(), round: round.id, reply: interruptedReply(work.streamed.outputs) });
  session.analyseAgain();
}

/** Whether it has text that the user wrote or paid for, and not only switches. */
export function hasWriting({
  draft,
  submitted,
  choices,
  handReply,
  review,
  spareSummary,
  dropped,
}: UnsentWork): boolean {
  const hasEdit = choices.some(({ choice }) => choice.kind === 'edit');
  return hasEdit || [draft, ...submitted, handReply, review?.summary, spareSummary, ...dropped].some(Boolean);
}

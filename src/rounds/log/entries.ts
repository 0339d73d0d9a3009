/** The lines of a chat log. docs/chat-log.md describes them as a contract: change a field only with a migration. */
import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { allFormatIds } from '../../formats/formats';
import { replySchema } from '../../formats/reply';
import { choiceSchema } from '../../request/choices';
import { excerpt, snapshotSchema } from '../../request/part';
import { attachmentSchema, contextSchema, toolResultSchema } from '../turns';
import { behaviourSchema, conclusionSchema, endSchema, pieceSchema } from './experiment-data';

export const logVersion = 2;

export const headerSchema = z.object({
  type: z.literal('context-inspector-chat'),
  version: z.int(),
  /** In an export, how many entries follow. */
  entries: z.int().optional(),
});

/** New text, or a run of chunks copied from an earlier request: its entry's id, the first chunk, and how many. */
const piecesSchema = z.array(z.union([z.string(), z.tuple([z.string(), z.int(), z.int()])]));
export type Pieces = z.infer<typeof piecesSchema>;

const entry = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({
    type: z.literal(type),
    id: z.string(),
    parent: z.string().nullish(),
    at: z.string().optional(),
    ...shape,
  });

const storedRequest = {
  format: z.enum([...allFormatIds, 'unknown']),
  url: z.string(),
  headers: z.record(z.string(), z.string()),
  digest: z.string(),
  body: piecesSchema,
  labels: piecesSchema,
};

/** What is kept with another program's request. */
const capturedSchema = z.object({
  client: z.string(),
  /** For a sub-agent's chat, the name of its parent's file, less the extension. */
  parent: z.string().optional(),
  /** Says which secrets were in the request and are not in this copy. */
  masked: z.array(z.string()).optional(),
  /** Set when it was sent with the user's changes. */
  changed: z.boolean().optional(),
  /** Set when its labels carry keys from the rounds before. Those of version 1 do not. */
  keyed: z.boolean().optional(),
  /** For one that was read from a file of requests, the line on which it starts. */
  line: z.int().optional(),
  /** Set when that file has the body in another form, such as within a string, so that its lines are not the file's. */
  quoted: z.boolean().optional(),
  /** Set for one that was rebuilt from a log or a trace. `lacks` says in words what that does not have of it. */
  rebuilt: z.object({ lacks: z.array(z.string()).readonly(), hasGaps: z.boolean().optional() }).optional(),
});

export const entrySchema = z.discriminatedUnion('type', [
  // These form a tree through `parent`. The chat is the path to the one that was written, or returned to, last.
  entry('message', {
    text: z.string(),
    note: z.boolean().optional(),
    attachments: z.array(attachmentSchema),
    documents: z.array(snapshotSchema),
    found: z.array(snapshotSchema).optional(),
  }),
  entry('request', {
    model: z.string(),
    window: z.object({ size: z.int().optional(), reserve: z.int() }),
    binding: z.string().optional(),
    byHand: z.boolean().optional(),
    /** Set with `byHand` for a turn that was carried over from another program's chat, to that program's name. It has no body. */
    carriedFrom: z.string().optional(),
    /** Set in an export, when a value that the user redacted after this was sent is not in this copy. */
    masked: z.boolean().optional(),
    captured: capturedSchema.optional(),
    ...storedRequest,
  }),
  entry('return', { to: z.string() }),
  // These complete a request, which is their `round`.
  entry('reply', { round: z.string(), reply: replySchema }),
  entry('ran', { round: z.string(), call: z.int() }),
  entry('result', { round: z.string(), call: z.int(), ...toolResultSchema.shape }),
  entry('reverted', { round: z.string(), call: z.int() }),
  entry('annotation', { round: z.string(), text: z.string() }),
  // These hold for the whole chat.
  entry('context', { context: contextSchema }),
  entry('refresh', { documents: z.array(snapshotSchema) }),
  entry('choice', { choice: choiceSchema }),
  entry('undo', { choice: z.string() }),
  entry('allow', { scope: z.string() }),
  entry('countRequest', storedRequest),
  entry('sideRequest', { ...storedRequest, purpose: z.string() }),
  entry('sideReply', {
    of: z.string(),
    model: z.string(),
    url: z.string(),
    reply: replySchema,
    /** In an experiment: its batch, and what its request lacked of the batch's own. */
    trial: z.object({ batch: z.string(), leftOut: z.array(pieceSchema).readonly() }).optional(),
  }),
  entry('count', { of: z.string(), tokens: z.int() }),
  entry('title', { title: z.string() }),
  // These are only in the log of an experiment. A batch with a behaviour is a search for its cause.
  entry('batch', {
    ...storedRequest,
    model: z.string(),
    behaviour: behaviourSchema.optional(),
    /** In words, how its request differs from the round's. */
    differences: z.array(z.string()).readonly(),
  }),
  entry('progress', { batch: z.string(), conclusion: conclusionSchema.optional(), end: endSchema.optional() }),
]);
export type Entry = z.infer<typeof entrySchema>;
export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;

/** What is stored of a round's request beside the request itself. */
export type RoundFacts = Pick<EntryOf<'request'>, 'model' | 'window' | 'binding' | 'byHand' | 'captured'>;

export type BatchFacts = Pick<EntryOf<'batch'>, 'model' | 'behaviour' | 'differences'>;

export const isStep = (entry: Entry): entry is EntryOf<'message' | 'request'> =>
  entry.type === 'message' || entry.type === 'request';

export const newId = (): string => randomBytes(6).toString('hex');

/** The step at the end of the chat as it was last left. */
export function headOf(entries: readonly Entry[]): string | null {
  const last = entries.findLast((entry) => isStep(entry) || entry.type === 'return');
  return last?.type === 'return' ? last.to : (last?.id ?? null);
}

export function titleOf(entries: readonly Entry[]): string {
  const renamed = entries.findLast((entry) => entry.type === 'title');
  return renamed?.title ?? (excerpt(entries.find((entry) => entry.type === 'message')?.text ?? '') || 'Untitled chat');
}

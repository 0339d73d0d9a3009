/** The messages between the host and its webviews. The host owns all state, and checks all that it is sent. */
import * as z from 'zod';
import { handReplySchema, saysSomething } from '../chat/by-hand';
import { callAnswerSchema } from '../chat/calls/call-gate';
import { choiceSchema } from '../request/choices';
import { compactionMethods } from '../request/part';
import { chatHoldSettings } from '../rounds/hold-policy';
import { mostBatchRequests } from '../shared/batch-limit';
import type { Delta } from '../shared/delta';
import type { Mention } from './screens/chat';
import { actionSchema, type ShownOutput } from './screens/common';
import { resultVerbs } from './screens/experiment';
import { roundVerbs, type TextPage } from './screens/inspector';
import { reportScopes } from './screens/report';

/** A text of the request that the inspector shows. */
const textTargetSchema = z.discriminatedUnion('kind', [
  // `removed` is a part of the request before, and `diff` is how a part differs from there.
  z.object({ kind: z.enum(['part', 'tokens', 'editable', 'removed', 'diff']), key: z.string() }),
  z.object({ kind: z.enum(['body', 'tools', 'toolText']), pretty: z.boolean() }),
]);
export type TextTarget = z.infer<typeof textTargetSchema>;

const message = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

export const webviewMessageSchema = z.discriminatedUnion('type', [
  message('ready', {}),
  message('action', { action: actionSchema }),
  message('send', {
    approval: z.string(),
    skipApproval: z.boolean(),
    handReply: handReplySchema.refine(saysSomething).optional(),
    hold: z.enum(chatHoldSettings).optional(),
  }),
  message('refuse', { approval: z.string() }),
  message('finding', { key: z.string(), verb: z.union([z.int(), z.enum(['open', 'dismiss', 'restore'])]) }),
  // From the chat.
  // `revision` is that of the last `setText` that the page has had.
  message('typed', { text: z.string(), revision: z.int() }),
  message('submit', { revision: z.int() }),
  message('showEarlier', {}),
  message('findMentions', { query: z.string() }),
  message('findPrompts', { query: z.string() }),
  message('saveExample', { question: z.string() }),
  message('attach', { mention: z.string() }),
  message('pasteImage', { base64: z.base64() }),
  message('answerCall', { question: z.string(), answer: callAnswerSchema }),
  message('undoWrite', { round: z.string(), call: z.int() }),
  message('detach', { chip: z.string() }),
  message('rewrite', { question: z.string() }),
  message('reveal', {
    round: z.string().optional(),
    part: z.string().optional(),
    answer: z.boolean().optional(),
    review: z.boolean().optional(),
    replies: z.boolean().optional(),
  }),
  message('openReference', { reference: z.string() }),
  message('code', { use: z.enum(['copy', 'insert']), text: z.string() }),
  // From the inspector.
  message('writeReply', { reply: handReplySchema }),
  message('round', { round: z.string(), verb: z.enum(roundVerbs) }),
  // With no choice named, the last one.
  message('undoChoice', { choice: z.string().optional() }),
  message('review', { budget: z.int().positive().optional(), kept: z.array(z.string()).optional() }),
  message('summarise', { steer: z.string() }),
  message('editSummary', { text: z.string() }),
  message('acceptMethod', { method: z.enum(compactionMethods) }),
  message('openDiff', { part: z.string().optional() }),
  message('selectRound', { round: z.string().optional() }),
  // The sizes of the rounds from one index up to another are wanted.
  message('measure', { from: z.int().nonnegative(), to: z.int().nonnegative() }),
  message('choose', { choice: choiceSchema }),
  message('switchServer', { server: z.string(), on: z.boolean() }),
  message('signIn', { server: z.string() }),
  message('signOut', { server: z.string() }),
  message('setFigure', { figure: z.enum(['window', 'prices']) }),
  message('openSource', { part: z.string() }),
  // One of a part's places by its index, or the line that wrote the character `at` an index of its text.
  message('openOrigin', { part: z.string(), place: z.int().optional(), at: z.int().optional() }),
  message('pickChat', {}),
  message('copy', { target: z.union([textTargetSchema, z.literal('curl')]) }),
  message('readText', {
    ticket: z.int(),
    target: textTargetSchema,
    page: z.int().nonnegative(),
    find: z.object({ query: z.string(), match: z.int() }).optional(),
  }),
  message('tryCopy', { round: z.string() }),
  // `reply` names a variant's, in place of the round's own. `words` are those that are selected in it.
  message('aboutReply', { verb: z.enum(['why', 'test']), reply: z.string().optional(), words: z.string().optional() }),
  message('sendBatch', {
    approval: z.string(),
    limits: z.object({
      requests: z.int().positive().max(mostBatchRequests),
      replies: z.int().positive().max(mostBatchRequests).optional(),
      cost: z.number().nonnegative().optional(),
    }),
  }),
  message('stopBatch', {}),
  message('pickBatchModel', {}),
  // `piece` is an index among the pieces of the batch's cause.
  message('onResult', { batch: z.string(), verb: z.enum(resultVerbs), piece: z.int().optional() }),
  // From the report. A chat is named by its key, and a piece of advice by its index.
  message('chooseReport', { scope: z.enum(reportScopes).optional(), days: z.int().nonnegative().optional() }),
  message('cancelReport', {}),
  message('openPlace', { chat: z.string(), round: z.string().optional(), part: z.string().optional() }),
  message('reportOnChat', { chat: z.string() }),
  message('fixAdvice', { advice: z.int() }),
  message('undoFix', { fix: z.string() }),
]);
export type WebviewMessage = z.infer<typeof webviewMessageSchema>;

export type HostMessage =
  /** What has changed in the page's view. The first one after `ready` holds all of it. */
  | { readonly type: 'view'; readonly delta: Delta }
  | { readonly type: 'progress'; readonly outputs: readonly ShownOutput[]; readonly retrying?: string }
  /** `before` is what the host takes the message box to have. The first one after `ready` has none. */
  | { readonly type: 'setText'; readonly before?: string; readonly text: string; readonly revision: number }
  | { readonly type: 'mentions'; readonly query: string; readonly mentions: readonly Mention[] }
  | { readonly type: 'answerByHand' }
  | { readonly type: 'showTab'; readonly tab: 'review' | 'replies' | 'reply' }
  /** `find` is a text to mark in the part. */
  | { readonly type: 'selectPart'; readonly part: string; readonly find?: string }
  | { readonly type: 'text'; readonly ticket: number; readonly page: TextPage };

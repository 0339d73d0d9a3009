/** The one place that decides which chat a request belongs to. When in doubt, it starts a new one. */
import type { Reply } from '../formats/reply';
import { likeness } from '../request/keys';
import { modelTurnOf, withoutChangingWords, type Conversation, type TurnSignature, type Traits } from './conversation';

/** Where a chat stands. */
export interface ChatEnd {
  /** Of its latest request. A chat from before a reload has no system text, as that is not stored. */
  readonly conversation: Traits & { readonly systemText?: string };
  /** `unanswered` is a request that failed, was refused, or was given up by its client. */
  readonly state: 'waiting' | 'answered' | 'unanswered';
  /** Its last whole reply, and then one that broke off since. A client may go on from either. */
  readonly lastReplies: readonly TurnSignature[];
  /** The providers' ids of all its replies. */
  readonly replyIds: ReadonlySet<string>;
}

/** Where a chat stands once its latest request has ended. With no reply, that request was not sent. */
export function endAfter(end: ChatEnd, reply: Reply | undefined): ChatEnd {
  if (!reply) return { ...end, state: 'unanswered' };
  const latest = modelTurnOf(reply.outputs, end.conversation.marks.at(-1));
  const brokeOff = reply.stop === 'failed' || reply.stop === 'stopped';
  const state = reply.stop === 'failed' ? 'unanswered' : 'answered';
  if (!latest) return { ...end, state };
  return { ...end, state, lastReplies: brokeOff ? [...end.lastReplies.slice(0, 1), latest] : [latest] };
}

/** From the weakest to the strongest. */
const strengths = ['extendsMessages', 'carriesReply', 'followsAndCarriesReply', 'proof'] as const;
type Evidence = (typeof strengths)[number];

/** `chats` has the one that was used last at its end, and that one wins a tie. */
export function whichChat<Chat extends { readonly end: ChatEnd }>(
  chats: readonly Chat[],
  next: Conversation,
): { chat: Chat; evidence: Evidence } | undefined {
  const candidates = chats.flatMap((chat) => {
    const evidence = evidenceFor(chat.end, next);
    return evidence ? { chat, evidence, systemText: chat.end.conversation.systemText ?? '' } : [];
  });
  return candidates
    .sort(
      (a, b) =>
        strengths.indexOf(a.evidence) - strengths.indexOf(b.evidence) ||
        Number(a.systemText === next.systemText) - Number(b.systemText === next.systemText) ||
        steadyLikeness(a.systemText, next.systemText) - steadyLikeness(b.systemText, next.systemText) ||
        likeness(a.systemText, next.systemText) - likeness(b.systemText, next.systemText),
    )
    .at(-1);
}

function evidenceFor(
  { conversation: last, state, lastReplies, replyIds }: ChatEnd,
  next: Conversation,
): Evidence | undefined {
  if (last.client.name !== next.client.name || last.aside !== next.aside) return undefined;
  if (next.afterReply !== undefined && replyIds.has(next.afterReply)) return 'proof';
  if (last.session ?? next.session) return last.session === next.session ? 'proof' : undefined;
  if (next.afterReply !== undefined) return undefined;

  const hasSameSystem = () =>
    last.systemMark === next.systemMark || steadyLikeness(last.systemText ?? '', next.systemText) >= nearlySame;
  const { signature, follows } = next.lastModelTurn ?? {};
  const carried = lastReplies.find((reply) => reply.signature === signature);
  // A chat that waits has gone on from its last reply already.
  if (carried && state !== 'waiting') {
    if (follows !== undefined && follows === carried.follows) return 'followsAndCarriesReply';
    if (carried.isTelling || (follows === undefined && hasSameSystem())) return 'carriesReply';
  }
  // The same messages again are a retry only if they got no answer.
  const goesOn = next.marks.length > last.marks.length || (state === 'unanswered' && endsAlike(last, next));
  const hasSameStart = last.marks.every((mark, index) => mark === next.marks[index]);
  return goesOn && hasSameStart && hasSameSystem() ? 'extendsMessages' : undefined;
}

/** Whether two requests end with the same text, in answer to the same turn of the model. */
export const endsAlike = (a: Traits, b: Traits): boolean =>
  a.marks.at(-1) === b.marks.at(-1) && a.lastModelTurn?.signature === b.lastModelTurn?.signature;

/**
 * Whether the choices on one chat's texts hold in another: within one piece of work, which is an agent's own chat and
 * those of its sub-agents and its requests for a summary. Where a client names no session, such a request may be for
 * any of its main chats.
 */
export function choicesReach(from: Traits, to: Traits): boolean {
  if (from.client.name !== to.client.name) return false;
  if (from.family.length && to.family.length) return from.family.some((session) => to.family.includes(session));
  return from.aside === undefined && to.aside !== undefined;
}

const nearlySame = 0.9;

/** How alike two system texts are, from 0 to 1, apart from the words that change by themselves. */
function steadyLikeness(a: string, b: string): number {
  if (a === b) return 1;
  const first = withoutChangingWords(a);
  const second = withoutChangingWords(b);
  return first === second ? 1 : likeness(first, second);
}

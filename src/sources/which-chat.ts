/** The one place that decides which chat a request belongs to. When in doubt, it starts a new one. */
import { likeness } from '../request/keys';
import type { Conversation } from './conversation';

/** Where a chat stands. */
export interface ChatEnd {
  /** Of its latest request. */
  readonly conversation: Conversation;
  /** `unanswered` is a request that failed, was refused, or was given up by its client. */
  readonly state: 'waiting' | 'answered' | 'unanswered';
  /** The gist of the reply to that request. */
  readonly replyGist?: string;
  /** The providers' ids of all its replies. */
  readonly replyIds: ReadonlySet<string>;
}

/** From the weakest to the strongest. */
const grounds = ['extendsMessages', 'carriesReply', 'followsAndCarriesReply', 'proof'] as const;
type Ground = (typeof grounds)[number];

/** A reply shorter than this, such as "Done.", may be any chat's. */
const shortestTellingReply = 40;

/** `chats` has the one that was used last at its end, and that one wins a tie. */
export function whichChat<Chat extends { readonly end: ChatEnd }>(
  chats: readonly Chat[],
  next: Conversation,
): { chat: Chat; ground: Ground } | undefined {
  const candidates = chats.flatMap((chat) => {
    const ground = groundFor(chat.end, next);
    return ground ? { chat, ground, likeness: systemLikeness(chat.end.conversation, next) } : [];
  });
  return candidates
    .sort((a, b) => grounds.indexOf(a.ground) - grounds.indexOf(b.ground) || a.likeness - b.likeness)
    .at(-1);
}

function groundFor(
  { conversation: last, state, replyGist, replyIds }: ChatEnd,
  next: Conversation,
): Ground | undefined {
  if (last.client.name !== next.client.name || last.aside !== next.aside) return undefined;
  if (next.afterReply !== undefined && replyIds.has(next.afterReply)) return 'proof';
  if (last.session ?? next.session) return last.session === next.session ? 'proof' : undefined;
  if (next.afterReply !== undefined) return undefined;

  const hasSameSystem = () => systemLikeness(last, next) >= nearlySame;
  const { gist, follows } = next.lastModelTurn ?? {};
  if (gist && gist === replyGist) {
    if (follows !== undefined && follows === last.marks.at(-1)) return 'followsAndCarriesReply';
    if (gist.length >= shortestTellingReply || (follows === undefined && hasSameSystem())) return 'carriesReply';
  }
  // The same messages again are a retry only if they got no answer.
  const goesOn = next.marks.length > last.marks.length || state === 'unanswered';
  const hasSameStart = last.marks.every((mark, index) => mark === next.marks[index]);
  return goesOn && hasSameStart && hasSameSystem() ? 'extendsMessages' : undefined;
}

const nearlySame = 0.9;

/** A date, a time or a nonce has a digit in it, or is the name of a day. */
const withoutChangingWords = (text: string) =>
  text.replace(/[A-Za-z\d][\w-]*/g, (word) => (/\d|^(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day$/.test(word) ? '' : word));

/** From 0 to 1, which only the very same text gets. */
function systemLikeness({ systemText: a }: Conversation, { systemText: b }: Conversation): number {
  if (a === b) return 1;
  const first = withoutChangingWords(a);
  const second = withoutChangingWords(b);
  // Of two texts that differ in such words alone, the one with fewer differences is the closer.
  if (first === second) return 0.99 + likeness(a, b) / 1000;
  return Math.min(0.98, likeness(first, second));
}

/** An open chat keeps its last few requests in memory, so both the number and the size of open chats are limited. */

const mostChats = 50;
const mostCharacters = 64_000_000;

/**
 * Of chats that stand in the order of their last use, the latest that fit the limits, and all that are in use. A large
 * one that does not fit leaves the room to older, smaller ones.
 */
export function chatsToKeepOpen<Chat extends { readonly latestLength: number }>(
  chats: readonly Chat[],
  isInUse: (chat: Chat) => boolean,
): Chat[] {
  const kept: Chat[] = [];
  let characters = 0;
  for (const chat of chats.toReversed()) {
    const fits = kept.length < mostChats && characters + chat.latestLength <= mostCharacters;
    if (!fits && !isInUse(chat)) continue;
    kept.push(chat);
    characters += chat.latestLength;
  }
  return kept.reverse();
}

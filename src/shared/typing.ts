import { sharedEnd, sharedStart } from './lists';

/** One text became `typed` by the user's hand and `replacement` by ours. Gives ours, followed by what the user added. */
export function withTypingSince(before: string, typed: string, replacement: string): string {
  const added = addedTo(Array.from(before), Array.from(typed));
  const isNewText = added === typed;
  return [replacement, added].filter(Boolean).join(isNewText ? '\n\n' : '');
}

/** A text that was typed over another counts whole, even if the two happen to begin or end alike. */
function addedTo(before: readonly string[], typed: readonly string[]): string {
  const sameAtStart = sharedStart(before, typed);
  const sameAtEnd = sharedEnd(before, typed, sameAtStart);
  const isTypedOver = sameAtStart + sameAtEnd < Math.min(before.length, typed.length);
  return (isTypedOver ? typed : typed.slice(sameAtStart, typed.length - sameAtEnd)).join('');
}

/** One text became `typed` by the user's hand and `replacement` by ours. Gives ours, followed by what the user added. */
export function withTypingSince(before: string, typed: string, replacement: string): string {
  const added = addedTo(Array.from(before), Array.from(typed));
  const isNewText = added === typed;
  return [replacement, added].filter(Boolean).join(isNewText ? '\n\n' : '');
}

/** A text that was typed over another counts whole, even if the two happen to begin or end alike. */
function addedTo(before: readonly string[], typed: readonly string[]): string {
  const shorter = Math.min(before.length, typed.length);
  let sameAtStart = 0;
  while (sameAtStart < shorter && before[sameAtStart] === typed[sameAtStart]) sameAtStart++;
  let sameAtEnd = 0;
  while (sameAtStart + sameAtEnd < shorter && before.at(-1 - sameAtEnd) === typed.at(-1 - sameAtEnd)) sameAtEnd++;
  const isTypedOver = sameAtStart + sameAtEnd < shorter;
  return (isTypedOver ? typed : typed.slice(sameAtStart, typed.length - sameAtEnd)).join('');
}

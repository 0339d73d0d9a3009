/** One text became `typed` by the user's hand and `replacement` by ours. Gives ours, followed by what the user added. */
export function withTypingSince(before: string, typed: string, replacement: string): string {
  const shorter = Math.min(before.length, typed.length);
  let sameAtStart = 0;
  while (sameAtStart < shorter && before[sameAtStart] === typed[sameAtStart]) sameAtStart++;
  let sameAtEnd = 0;
  while (sameAtStart + sameAtEnd < shorter && before.at(-1 - sameAtEnd) === typed.at(-1 - sameAtEnd)) sameAtEnd++;
  const added = typed.slice(sameAtStart, typed.length - sameAtEnd);
  const startsNewText = before === '' && replacement !== '' && added !== '';
  return replacement + (startsNewText ? '\n\n' : '') + added;
}

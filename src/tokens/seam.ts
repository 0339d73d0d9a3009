/** Whether the two sides of an index have the tokens apart that they have together, in every vocabulary. */
export const isSeam = (text: string, index: number): boolean =>
  text[index - 1] === '\n' && !/[\p{White_Space}\p{Cc}\p{Co}/]/u.test(text.charAt(index));

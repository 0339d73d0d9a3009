/** What every vocabulary can do with a text. */

interface Total {
  readonly tokens: number;
  /** Whether an unbroken run was too long to encode whole, which can move the count by a few tokens. */
  readonly split: boolean;
}

export interface Tokenizer {
  /** It is remembered by the text. */
  readonly total: (text: string) => Total;
  /** For each token, the index of the character that holds its first byte. */
  readonly starts: (text: string) => number[];
}

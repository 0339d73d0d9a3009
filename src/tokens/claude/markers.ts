/**
 * Claude's pieces spell the edges of a word and its capitals as markers. Here they are control characters, which
 * `normalised` has taken out of any text. scripts/derive-claude-vocabularies.mjs writes the same ones.
 */
export const markers = {
  wordStart: '\x01',
  wordEnd: '\x02',
  /** The word's first letter was a capital. */
  capitalised: '\x03',
  allCapitals: '\x04',
};

export const isMarker = (code: number): boolean => code >= 1 && code <= 4;

export type Encoding = 'o200k_base' | 'cl100k_base';

/** The vocabulary to count with. Models from other makers get o200k, as the nearest public one. */
export function encodingOf(model: string): Encoding {
  return /(^|\/)gpt-(3\.?5|4($|-))/.test(model) ? 'cl100k_base' : 'o200k_base';
}

/** What Claude does to a text before it cuts it into tokens. */

const ignored = /[^\P{Cc}\0\t\n]|[\ue000-\uf8ff]/gu;
const readAsSpace = /\0|[^\P{Z} \u3000]/gu;

export function normalised(text: string, straightensQuotes: boolean): string {
  if (!/[^\t\n -~]/.test(text)) return text;
  const plain = text
    .toWellFormed()
    // NFC sorts a run of marks in quadratic time. A control character ends the run, and is then taken out.
    .replace(/\p{M}{100}/gu, '$&\x01')
    .normalize('NFC')
    .replace(ignored, '')
    .replace(readAsSpace, ' ')
    // Thai's SARA AM, which NFC does not compose.
    .replaceAll('\u0e4d\u0e32', '\u0e33');
  return straightensQuotes ? plain.replace(/[‘’]/g, "'").replace(/[“”]/g, '"') : plain;
}

/** A stretch that normalising may shorten or lengthen. A mark composes with the character before it. */
const changeable = /[ -~]?[^\t\n -~]+/g;

/** Takes rising indexes into the normalised text back to the text as it was written. */
export function indexesInOriginal(text: string, indexes: readonly number[]): number[] {
  const original: number[] = [];
  let shift = 0;
  const takeBack = (before: number, last: number) => {
    for (let index; (index = indexes[original.length]) !== undefined && index < before;)
      original.push(Math.min(index + shift, last));
  };
  for (const { 0: stretch, index } of text.matchAll(changeable)) {
    const { length } = normalised(stretch, false);
    takeBack(index - shift + length, index + stretch.length - 1);
    shift += stretch.length - length;
  }
  takeBack(Infinity, text.length - 1);
  return original;
}

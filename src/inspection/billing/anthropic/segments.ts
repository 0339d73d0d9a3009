/** Claude reads a request as one long text. Here it is a list of segments, each of which some row pays for. */
import { remembered } from '../../../tokens/remembered';
import type { Charge, FramingName } from '../bill';

export type Segment =
  /** A piece of the request. */
  | { readonly kind: 'content'; readonly charge: Charge }
  /** Text that the provider adds. */
  | { readonly kind: 'marker'; readonly row: FramingName; readonly text: string }
  /** Something that it adds, of which only the size is known. No token crosses it. */
  | { readonly kind: 'unseen'; readonly row: FramingName; readonly tokens: number };

export const content = (charge: Charge): Segment => ({ kind: 'content', charge });
export const marker = (row: FramingName, text: string): Segment => ({ kind: 'marker', row, text });
export const unseen = (row: FramingName, tokens: number): Segment => ({ kind: 'unseen', row, tokens });

/** No token crosses from a letter to a line end or to such punctuation, so a text may be counted in two there. */
const isSafeCut = (text: string, index: number) =>
  /[a-z]/i.test(text.charAt(index - 1)) && /[\n,.:;"()]/.test(text.charAt(index));

/** What lies before a text's first safe cut, and after its last. With no such cut, its head is all of it. */
const endsOf = remembered((text): { head: string; tail?: string } => {
  let first = 1;
  while (first < text.length && !isSafeCut(text, first)) first++;
  if (first >= text.length) return { head: text };
  let last = text.length - 1;
  while (!isSafeCut(text, last)) last--;
  return { head: text.slice(0, first), tail: text.slice(last) };
});

/**
 * The tokens of each framing row. A part's row has the count of its text alone, which is remembered from round to
 * round. Tokens also cross the joins between segments, so the text around each join is counted again as a whole, and
 * the difference goes to the markers of calls or of messages. All rows together then have the count of the whole text.
 */
export function framingOf(
  segments: readonly Segment[],
  count: (text: string) => number,
): Partial<Record<FramingName, number>> {
  const rows: Partial<Record<FramingName, number>> = {};
  const add = (row: FramingName, tokens: number) => (rows[row] = (rows[row] ?? 0) + tokens);
  let aroundJoin: string[] = [];
  let rowAtJoin: FramingName = 'messages';
  function closeJoin(): void {
    if (aroundJoin.length > 1)
      add(
        rowAtJoin,
        aroundJoin.reduce((tokens, text) => tokens - count(text), count(aroundJoin.join(''))),
      );
    aroundJoin = [];
    rowAtJoin = 'messages';
  }

  for (const segment of segments) {
    if (segment.kind === 'unseen') {
      add(segment.row, segment.tokens);
      closeJoin();
    } else if (segment.kind === 'content' && segment.charge.text === undefined) {
      if (segment.charge.tokens !== 0) closeJoin();
    } else {
      const text = segment.kind === 'marker' ? segment.text : (segment.charge.text ?? '');
      const isCallMarker = segment.kind === 'marker' && segment.row === 'calls';
      if (segment.kind === 'marker') add(segment.row, count(text));
      if (isCallMarker) rowAtJoin = 'calls';
      const { head, tail } = endsOf(text);
      aroundJoin.push(head);
      if (tail === undefined) continue;
      closeJoin();
      aroundJoin.push(tail);
      if (isCallMarker) rowAtJoin = 'calls';
    }
  }
  closeJoin();
  return rows;
}

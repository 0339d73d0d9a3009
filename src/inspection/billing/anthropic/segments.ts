/** Claude reads a request as one long text. Here it is a list of segments, each of which some row pays for. */
import { remembered } from '../../../tokens/remembered';
import { sum, type Charge, type FramingName } from '../bill';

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
/** It costs nothing, and no token crosses it. */
export const boundary = unseen('messages', 0);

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

interface Rows {
  readonly charges: Charge[];
  readonly framing: Partial<Record<FramingName, number>>;
}

/** The end or the start of a segment, or all of a short one. `owner` is the index of its charge, unless it is a marker. */
interface Edge {
  readonly text: string;
  readonly owner?: number;
  readonly isCallMarker: boolean;
}

/**
 * A part's row has the count of its text alone, which is remembered from round to round. Tokens also cross the joins
 * between segments, so the text around each join is counted again as a whole. What a part saves by following another
 * directly comes off its own row, and any other difference goes to the markers. So the rows add up to the whole text.
 */
export function rowsOf(segments: readonly Segment[], count: (text: string) => number): Rows {
  const { charges, framing }: Rows = { charges: [], framing: {} };
  const add = (row: FramingName, tokens: number) => (framing[row] = (framing[row] ?? 0) + tokens);
  let edges: Edge[] = [];

  function settleJoin(): void {
    let saved = sum(edges, ({ text }) => count(text)) - count(edges.map(({ text }) => text).join(''));
    for (const [index, { text, owner = -1 }] of edges.entries()) {
      const charge = charges[owner];
      if (!charge || saved <= 0 || edges[index - 1]?.owner === undefined) continue;
      const savedAtJoin = Math.min(saved, count(text));
      charges[owner] = { ...charge, savedAtJoin };
      saved -= savedAtJoin;
    }
    add(edges.some(({ isCallMarker }) => isCallMarker) ? 'calls' : 'messages', -saved);
    edges = [];
  }

  function follow(whole: string, from: Omit<Edge, 'text'>): void {
    const { head, tail } = endsOf(whole);
    edges.push({ ...from, text: head });
    if (tail === undefined) return;
    settleJoin();
    edges.push({ ...from, text: tail });
  }

  for (const segment of segments) {
    if (segment.kind === 'unseen') {
      add(segment.row, segment.tokens);
      settleJoin();
    } else if (segment.kind === 'marker') {
      add(segment.row, count(segment.text));
      follow(segment.text, { isCallMarker: segment.row === 'calls' });
    } else {
      const { text, tokens } = segment.charge;
      charges.push(segment.charge);
      if (text !== undefined) follow(text, { owner: charges.length - 1, isCallMarker: false });
      else if (tokens !== 0) settleJoin();
    }
  }
  settleJoin();
  return { charges, framing };
}

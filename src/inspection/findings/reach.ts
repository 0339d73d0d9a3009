/**
 * How far into the largest attachment a number of tokens reaches. The room for it is known only on the host, which does
 * not count, so the worker notes some places in its text beforehand.
 */
import { memoised } from '../../shared/memoised';
import { kept } from '../../tokens/remembered';
import type { Tokenizer } from '../../tokens/tokenizer';
import type { Attributed } from '../attribute';
import type { InspectedPart } from '../inspection';

/** The first `length` characters of a text have at most this many tokens. */
interface Place {
  readonly length: number;
  readonly tokens: number;
}

export interface MeasuredPart extends InspectedPart {
  readonly places?: readonly Place[];
}

const leastTokens = 200;
/** A trim never keeps more than a window, and few are larger. */
const mostTokens = 1_100_000;
const shortestStep = 120;
const growth = 1.02;

export function withPlaces(attributed: Attributed[], tokenizer: Tokenizer): Attributed[] {
  let largest: Attributed | undefined;
  for (const each of attributed) {
    const { layer, match, tokens } = each.part;
    const isAttachment = layer === 'documents' && !match && each.item.kind === 'text';
    if (isAttachment && tokens > (largest?.part.tokens ?? leastTokens)) largest = each;
  }
  if (!largest) return attributed;
  const places = placesIn(kept(largest.part.text), tokenizer);
  return attributed.with(attributed.indexOf(largest), { ...largest, part: measured(largest.part, places) });
}

const measured = memoised((part: InspectedPart, places: readonly Place[]): MeasuredPart => ({ places, ...part }));

const placesIn = memoised(({ text }: { readonly text: string }, tokenizer: Tokenizer): Place[] => {
  const places: Place[] = [];
  let length = 0;
  let tokens = 0;
  while (length < text.length && tokens < mostTokens) {
    const next = Math.min(text.length, Math.max(length + shortestStep, Math.round(length * growth)));
    tokens += tokenizer.total(text.slice(length, next)).tokens;
    length = next;
    places.push({ length, tokens });
  }
  return places;
});

/** How many of a part's first characters fit into some tokens. */
export const reachOf = ({ places = [] }: MeasuredPart, room: number): number =>
  places.findLast(({ tokens }) => tokens <= room)?.length ?? 0;

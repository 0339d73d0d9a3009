import type { Item } from '../formats/reading';
import { infoOf, type PartInfo } from '../request/part';
import type { Parsed, PlacedInfo } from '../request/segments';
import { firstIndexWhere } from '../shared/lists';
import { memoised } from '../shared/memoised';
import type { Tokenizer } from '../tokens/tokenizer';
import type { Charge } from './billing/bill';
import type { InspectedPart } from './inspection';
import { piecedText } from './pieced-text';

export interface Attributed {
  readonly part: InspectedPart;
  readonly item: Item;
  /** The text of each of the part's tokens. A token that is only part of a character is empty. */
  readonly tokenTexts: () => string[];
  readonly split: boolean;
}

interface Counter extends Pick<Parsed, 'piecesOf'> {
  readonly tokenizer: Tokenizer;
}

/**
 * Gives each token of a field to the part that holds its first byte. The gap after a part belongs to it. Tokens cross
 * the edges of parts, so only a part that lies between two seams can be counted by itself, and be remembered.
 */
export function attribute(
  charge: Charge,
  owners: readonly PlacedInfo[],
  { tokenizer, piecesOf }: Counter,
): Attributed[] {
  const { item, role, text = '', uncounted } = charge;
  const edges = [
    0,
    ...owners.slice(1).map(({ place }) => Math.min(text.length, place?.range?.[0] ?? Infinity)),
    text.length,
  ];
  const billed = piecedText(text, piecesOf(text));
  const shown = item.text === text ? billed : piecedText(item.text);
  const isWhole = (edge: number) => edge === 0 || edge === text.length || billed.isSeam(edge);
  let run: { from: number; to: number; text: string; starts?: number[] } = { from: 0, to: 0, text: '' };
  let savingLeft = charge.savedAtJoin ?? 0;

  return owners.map(({ info, place }, index) => {
    const from = edges[index] ?? 0;
    const to = edges[index + 1] ?? 0;
    if (from >= run.to) {
      let end = index + 1;
      while (!isWhole(edges[end] ?? 0)) end++;
      const runEnd = edges[end] ?? 0;
      run = { from, to: runEnd, text: billed.slice(from, runEnd) };
    }
    const own = run;
    const tokenTexts = () => {
      own.starts ??= tokenizer.starts(own.text);
      const { starts } = own;
      const first = firstIndexWhere(starts, (start) => start >= from - own.from);
      const last = firstIndexWhere(starts, (start) => start >= to - own.from);
      return starts.slice(first, last).map((start, at) => own.text.slice(start, starts[first + at + 1]));
    };
    const { tokens, split } = from === own.from ? tokenizer.total(own.text) : { tokens: 0, split: false };
    const counted = to - from === own.text.length ? tokens : tokenTexts().length;
    const saved = Math.min(savingLeft, counted);
    savingLeft -= saved;
    const partTokens = charge.tokens ?? counted - saved;
    const partText = place?.range ? shown.slice(...place.range) : item.text;
    const part = countedPart(info, role, item.path, partTokens, partText);
    const cacheMinutes = index === owners.length - 1 ? item.cacheMinutes : undefined;
    const isPlain = item.kind !== 'tool' && item.kind !== 'image' && cacheMinutes === undefined && !uncounted;
    if (isPlain) return { part, item, tokenTexts, split };
    const extras = { tool: toolIn(item), image: imageIn(item), cacheMinutes, uncounted: uncounted || undefined };
    return { part: { ...extras, ...part }, item, tokenTexts, split };
  });
}

/** A part that a choice has not touched stays the same object. */
const countedPart = memoised(
  (info: PartInfo, role: string | undefined, path: string, tokens: number, text: string): InspectedPart =>
    Object.assign(infoOf(info), { role, path, tokens, text }),
);

const toolIn = (item: Item) =>
  item.kind === 'tool' ? { description: item.description, schema: JSON.stringify(item.schema ?? null) } : undefined;

const imageIn = (item: Item) => (item.kind === 'image' ? item.base64 : undefined);

import type { Item } from '../formats/reading';
import type { Label } from '../request/request';
import { firstIndexWhere } from '../shared/lists';
import { isSeam, type Tokenizer } from '../tokens/tokenizer';
import { sum, type Bill, type Charge } from './billing/bill';
import type { InspectedPart } from './inspection';

export interface Attributed {
  readonly part: InspectedPart;
  readonly item: Item;
  /** The text of each of the part's tokens. A token that is only part of a character is empty. */
  readonly tokenTexts: () => string[];
  readonly split: boolean;
}

/**
 * Gives each token of a field to the part that holds its first byte. The gap after a part belongs to it. Tokens cross
 * the edges of parts, so only a part that lies between two seams can be counted by itself, and be remembered.
 */
export function attribute(
  charge: Charge,
  owners: readonly Label[],
  tokenizer: Tokenizer,
  weigh: Bill['weigh'],
): Attributed[] {
  const { item, role, text = '', uncounted } = charge;
  const edges = [
    0,
    ...owners.slice(1).map(({ place }) => Math.min(text.length, place?.range?.[0] ?? Infinity)),
    text.length,
  ];
  const isWhole = (edge: number) => edge === 0 || edge === text.length || isSeam(text, edge);
  let run: { from: number; to: number; starts?: number[] } = { from: 0, to: 0 };

  return owners.map(({ place, billedTokens: _billed, ...info }, index) => {
    const from = edges[index] ?? 0;
    const to = edges[index + 1] ?? 0;
    if (from >= run.to) {
      let end = index + 1;
      while (!isWhole(edges[end] ?? 0)) end++;
      run = { from, to: edges[end] ?? 0 };
    }
    const own = run;
    const whole = text.slice(own.from, own.to);
    const tokenTexts = () => {
      const starts = (own.starts ??= tokenizer.starts(whole));
      const first = firstIndexWhere(starts, (start) => start >= from - own.from);
      const last = firstIndexWhere(starts, (start) => start >= to - own.from);
      return starts.slice(first, last).map((start, at) => whole.slice(start, starts[first + at + 1]));
    };
    const { tokens, split } = from === own.from ? tokenizer.total(whole, weigh?.weight) : { tokens: 0, split: false };
    const counted = to - from === whole.length ? tokens : sum(tokenTexts(), weigh?.weight ?? (() => 1));
    const part: InspectedPart = {
      role,
      ...info,
      path: item.path,
      tokens: charge.tokens ?? Math.round(counted * (weigh?.scale ?? 1)),
      text: place?.range ? item.text.slice(...place.range) : item.text,
      ...(item.kind === 'tool' && { tool: { description: item.description, schema: item.schema } }),
      ...(item.kind === 'image' && item.base64 && { image: item.base64 }),
      ...(item.cacheMinutes && index === owners.length - 1 && { cacheMinutes: item.cacheMinutes }),
      ...(uncounted && { uncounted }),
    };
    return { part, item, tokenTexts, split };
  });
}

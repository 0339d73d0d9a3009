import type { Item } from '../formats/reading';
import type { Label } from '../request/request';
import type { Parsed } from '../request/segments';
import { firstIndexWhere } from '../shared/lists';
import type { Tokenizer } from '../tokens/tokenizer';
import { sum, type Bill, type Charge } from './billing/bill';
import type { InspectedPart } from './inspection';
import { piecedText } from './pieced-text';

export interface Attributed {
  readonly part: InspectedPart;
  readonly item: Item;
  /** The text of each of the part's tokens. A token that is only part of a character is empty. */
  readonly tokenTexts: () => string[];
  readonly split: boolean;
}

interface Counter extends Pick<Parsed, 'piecesOf'>, Pick<Bill, 'weigh'> {
  readonly tokenizer: Tokenizer;
}

/**
 * Gives each token of a field to the part that holds its first byte. The gap after a part belongs to it. Tokens cross
 * the edges of parts, so only a part that lies between two seams can be counted by itself, and be remembered.
 */
export function attribute(
  charge: Charge,
  owners: readonly Label[],
  { tokenizer, weigh, piecesOf }: Counter,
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

  return owners.map((label, index) => {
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
    const { tokens, split } =
      from === own.from ? tokenizer.total(own.text, weigh?.weight) : { tokens: 0, split: false };
    const counted = to - from === own.text.length ? tokens : sum(tokenTexts(), weigh?.weight ?? (() => 1));
    const { range } = label.place ?? {};
    // This runs for every part after every choice, and one literal is many times faster than a spread.
    const part = {
      key: label.key,
      layer: label.layer,
      label: label.label,
      author: label.author,
      source: label.source,
      billedTokens: label.billedTokens,
      notes: label.notes,
      leftOut: label.leftOut,
      edited: label.edited,
      placeholder: label.placeholder,
      server: label.server,
      pinned: label.pinned,
      compacted: label.compacted,
      recalls: label.recalls,
      group: label.group,
      match: label.match,
      role,
      path: item.path,
      tokens: charge.tokens ?? Math.round(counted * (weigh?.scale ?? 1)),
      text: range ? shown.slice(range[0], range[1]) : item.text,
      tool:
        item.kind === 'tool'
          ? { description: item.description, schema: JSON.stringify(item.schema ?? null) }
          : undefined,
      image: item.kind === 'image' ? item.base64 : undefined,
      cacheMinutes: index === owners.length - 1 ? item.cacheMinutes : undefined,
      uncounted: uncounted || undefined,
    } satisfies Record<keyof InspectedPart, unknown>;
    return { part, item, tokenTexts, split };
  });
}

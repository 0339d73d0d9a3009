import type { Tokenizer } from '../tokens/tokenizer';
import type { Label } from '../wire/request';
import { sum, type Bill, type Charge } from './billing/bill';
import type { InspectedPart } from './inspection';

export interface Attributed {
  readonly part: InspectedPart;
  /** The text of each of the part's tokens. A token that is only part of a character is empty. */
  readonly tokenTexts: () => string[];
  readonly split: boolean;
}

/**
 * Tokenises a field whole and gives each token to the part that holds its first byte. The gap after a part belongs
 * to it. Counting the parts apart would give a different sum, as tokens cross their edges.
 */
export function attribute(
  charge: Charge,
  owners: readonly Label[],
  tokenize: Tokenizer,
  weigh: Bill['weigh'],
): Attributed[] {
  const { item, role, text = '', uncounted } = charge;
  const { starts, split } = tokenize(text);
  let taken = 0;
  return owners.map(({ place, billedTokens: _billed, ...info }, index) => {
    const limit = owners[index + 1]?.place?.range?.[0] ?? Infinity;
    const first = taken;
    while ((starts[taken] ?? Infinity) < limit) taken++;
    const last = taken;
    const tokenTexts = () => starts.slice(first, last).map((start, at) => text.slice(start, starts[first + at + 1]));
    const part: InspectedPart = {
      ...info,
      role,
      path: item.path,
      tokens: charge.tokens ?? (weigh ? Math.round(sum(tokenTexts(), weigh)) : last - first),
      text: place?.range ? item.text.slice(...place.range) : item.text,
      ...(item.kind === 'tool' && { tool: { description: item.description, schema: item.schema } }),
      ...(item.kind === 'image' && item.base64 && { image: item.base64 }),
      ...(item.cacheMinutes && index === owners.length - 1 && { cacheMinutes: item.cacheMinutes }),
      ...(uncounted && { uncounted }),
    };
    return { part, tokenTexts, split };
  });
}

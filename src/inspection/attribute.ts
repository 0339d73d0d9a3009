import type { PartInfo } from '../prompt/part';
import type { Tokenizer } from '../tokens/tokenizer';
import type { Label } from '../wire/request';
import type { Charge } from './charges';
import type { InspectedPart } from './inspection';

export interface Attributed {
  readonly part: InspectedPart;
  /** The text that was tokenised, and where in it this part's tokens start and its last one ends. */
  readonly billed: { readonly text: string; readonly starts: readonly number[]; readonly end: number };
  readonly split: boolean;
}

/**
 * Tokenises a field whole and gives each token to the part that holds its first byte. The gap after a part belongs
 * to it. Counting the parts apart would give a different sum, as tokens cross their edges.
 */
export function attribute(charge: Charge, labels: readonly Label[] | undefined, tokenize: Tokenizer): Attributed[] {
  const { path, role, of, text = '' } = charge;
  const { starts, split } = tokenize(text);
  const shown = 'kind' in of ? of.text : JSON.stringify(of.json);
  const owners: readonly Label[] = labels ?? [unlabelled(charge)];
  let taken = 0;
  return owners.map(({ place, ...info }, index) => {
    const limit = owners[index + 1]?.place?.range?.[0] ?? Infinity;
    const first = taken;
    while ((starts[taken] ?? Infinity) < limit) taken++;
    const part: InspectedPart = {
      ...info,
      role,
      path,
      tokens: taken - first,
      text: place?.range ? shown.slice(...place.range) : shown,
      ...(!('kind' in of) && { tool: { description: of.description, schema: of.schema } }),
      ...(charge.text === undefined && { uncounted: true }),
    };
    return { part, billed: { text, starts: starts.slice(first, taken), end: starts[taken] ?? text.length }, split };
  });
}

/** Whatever is in the body is shown, whether or not a label speaks for it. */
function unlabelled({ path, of }: Charge): PartInfo {
  return { id: path, layer: 'kind' in of ? 'conversation' : 'tools', label: path, author: 'unknown' };
}

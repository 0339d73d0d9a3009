/** Images, reasoning and unknown blocks, which every family bills in the same manner. */
import type { Block, Reading } from '../../formats/reading';
import type { ImageRule } from '../../models/billing';
import { describeImage } from '../../workspace/image';
import { doubt, type Charge, type Counting, type Doubt } from './bill';

/** Returns the charger for a request's blocks. It gives nothing for plain text, calls and results. */
export function beyondText({ messages }: Reading, { family, billedReasoning }: Counting, doubts: Doubt[]) {
  const question = messages.findLastIndex(
    ({ role, blocks }) => role === 'user' && !blocks.some(({ kind }) => kind === 'result'),
  );
  const earlier = new Set(messages.slice(0, Math.max(0, question)).flatMap(({ blocks }) => blocks));
  return (item: Block, role: string): Charge | undefined => {
    if (item.kind === 'opaque') return { item, role, uncounted: true };
    if (item.kind === 'image') {
      const size = item.base64 ? describeImage(Buffer.from(item.base64, 'base64')) : undefined;
      const tokens = family.images && imageTokens(family.images, size, item.detail);
      if (tokens === undefined) return { item, role, uncounted: true };
      doubts.push(doubt('Images are counted by the provider’s published formula.', 2 + tokens * 0.05));
      return { item, role, tokens };
    }
    if (item.kind !== 'reasoning') return undefined;
    const dropped = earlier.has(item) && !family.keepsReasoning;
    const billed = item.sealed ? billedReasoning(item.path) : undefined;
    const uncounted = item.sealed && billed === undefined;
    if (dropped) {
      doubts.push(
        doubt('Reasoning from before the last question is taken to be dropped by the provider.', 0, billed ?? 4),
      );
      return { item, role, tokens: 0, uncounted };
    }
    doubts.push(
      doubt('Reasoning that goes back is estimated from what its reply was billed.', 8 + (billed ?? 0) * 0.2),
    );
    return billed === undefined ? { item, role, text: item.text, uncounted } : { item, role, tokens: billed };
  };
}

/** Nothing when the size is needed and unknown, as for an image given by URL. */
export function imageTokens(
  rule: ImageRule,
  size: { width: number; height: number } | undefined,
  detail?: string,
): number | undefined {
  if (rule.kind === 'flat') return rule.tokens;
  if (rule.kind === 'tiles' && detail === 'low') return rule.base;
  if (!size) return undefined;
  const long = Math.max(size.width, size.height);
  const short = Math.min(size.width, size.height);
  const cells = (scale: number, side: number) =>
    Math.ceil(Math.max(1, Math.floor(long * scale)) / side) * Math.ceil(Math.max(1, Math.floor(short * scale)) / side);
  if (rule.kind === 'tiles') return rule.base + rule.perTile * cells(Math.min(1, 2048 / long, 768 / short), 512);

  const { side, most, longestEdge } = detail === 'original' ? { ...rule, most: 10_000, longestEdge: 6000 } : rule;
  let scale = Math.min(1, longestEdge / long);
  // The image shrinks, a row or column of patches at a time, until it fits.
  while (cells(scale, side) > most) {
    const edgeAt = (length: number) => ((Math.ceil(Math.floor(length * scale) / side) - 1) * side) / length;
    scale = Math.max(edgeAt(long), edgeAt(short));
  }
  return Math.ceil(cells(scale, side) * rule.rate) + rule.markers;
}

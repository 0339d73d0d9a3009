/** How Claude is asked to think, at Anthropic and on Bedrock. */
import { familyOf } from '../../models/billing';
import type { ModelOptions } from '../../models/options';
import type { Encodable } from '../encoding';
import { objectOf, type JsonObject } from '../json';
import type { Candidate } from '../refusals/refusal';
import { blocksOf } from '../refusals/shared';

export const bindingBeta = 'thinking-binding-controls-2026-08-01';

const dropBlocks = { prefix_mismatch_behavior: 'drop_block' };

/** Leaving out only the blocks that no longer match is not enough for Anthropic: it must be asked to drop them. */
export const hasUnboundThinking = (parts: readonly Encodable[]): boolean => parts.some(({ unbound }) => unbound);

export function thinkingFields(
  parts: readonly Encodable[],
  { model, reasoningEffort: effort }: ModelOptions,
): { thinking?: object; output_config?: object } {
  const isUnbound = hasUnboundThinking(parts);
  if (effort === 'none' && !isUnbound) return { thinking: { type: 'disabled' } };
  const family = familyOf(model);
  if (!effort && !isUnbound && family.thinking !== 'always') return {};
  return {
    thinking: {
      type: 'adaptive',
      // Recent models otherwise give only a signature. Other makers' servers may not know the field.
      display: family.rules.maker === 'anthropic' ? 'summarized' : undefined,
      block_binding: isUnbound ? dropBlocks : undefined,
    },
    output_config: effort && effort !== 'none' ? { effort } : undefined,
  };
}

/** Claude would refuse thinking that was signed before another program's request was changed, unless it is asked to drop it. */
export const hasBoundThinking = ({ model, reading }: Candidate): boolean =>
  familyOf(model).bindsThinking === true && blocksOf(reading).some(({ kind }) => kind === 'reasoning');

export const droppingUnbound = (thinking: unknown): JsonObject => ({
  type: 'adaptive',
  ...objectOf(thinking),
  block_binding: dropBlocks,
});

export const droppingNotice =
  'Your changes may invalidate Claude’s signed thinking, so the request now asks the provider to drop the blocks that no longer match.';

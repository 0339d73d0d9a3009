/** How Claude is asked to think, at Anthropic and on Bedrock. */
import { familyOf } from '../../models/billing';
import type { ModelOptions } from '../../models/options';
import type { Encodable } from '../encoding';

export const bindingBeta = 'thinking-binding-controls-2026-08-01';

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
      block_binding: isUnbound ? { prefix_mismatch_behavior: 'drop_block' } : undefined,
    },
    output_config: effort && effort !== 'none' ? { effort } : undefined,
  };
}

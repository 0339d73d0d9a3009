import { familyOf } from '../../models/billing';
import type { ModelOptions } from '../../models/options';

/** Why Anthropic would refuse a model's options, if it would. */
export function refusedOptions({ model, reasoningEffort: effort, temperature }: ModelOptions): string | undefined {
  if (!effort) return undefined;
  const { thinking } = familyOf(model);
  if (effort === 'none')
    return thinking === 'always' ? `${model} cannot switch thinking off. Choose another reasoning effort.` : undefined;
  if (thinking === 'budget')
    return `${model} takes no reasoning effort. Unset it, and put a thinking budget in the extra body fields.`;
  return temperature === undefined
    ? undefined
    : 'Claude takes no temperature while it thinks. Unset one of the two options.';
}

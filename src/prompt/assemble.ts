import { familyOf } from '../models/billing';
import { withUnboundThinking } from './binding';
import { applyChoices, type Choice } from './choices';
import type { Context } from './context';
import { conversationParts, originOf, type Turn } from './conversation';
import { partOf, type Prompt } from './part';
import { serverNoteParts, toolParts, withoutIdleServerNotes, type ToolSet } from './tools';

export interface Ingredients {
  readonly context: Context;
  readonly tools: ToolSet;
  readonly turns: readonly Turn[];
  readonly choices: readonly Choice[];
}

/** Pure: the same ingredients give the same prompt. What a model can take back depends on which it is. */
export function assemble({ context, tools, turns, choices }: Ingredients, url: string, model: string): Prompt {
  const parts = [
    ...context.parts.map((part) => partOf(part, 'system')),
    ...serverNoteParts(tools),
    ...toolParts(tools, turns),
    ...conversationParts(turns, originOf(url, model)),
  ];
  const prompt = withoutIdleServerNotes(applyChoices(parts, choices), tools);
  const isBound = turns.some((turn) => turn.kind === 'model' && turn.binding) && familyOf(model).bindsThinking;
  return isBound ? withUnboundThinking(prompt, turns) : prompt;
}

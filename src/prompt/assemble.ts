import { familyOf } from '../models/billing';
import { withUnboundThinking } from './binding';
import { applyChoices, type Choice } from './choices';
import type { Context } from './context';
import { conversationParts, originOf, type Turn } from './conversation';
import { partOf, type Part, type Prompt, type ToolDefinition } from './part';

export interface Ingredients {
  readonly context: Context;
  readonly tools: readonly ToolDefinition[];
  readonly turns: readonly Turn[];
  readonly choices: readonly Choice[];
}

/** Pure: the same ingredients give the same prompt. What a model can take back depends on which it is. */
export function assemble({ context, tools, turns, choices }: Ingredients, url: string, model: string): Prompt {
  const parts = [
    ...context.parts.map((part) => partOf(part, 'system')),
    ...tools.map(toolPart),
    ...conversationParts(turns, originOf(url, model)),
  ];
  const prompt = applyChoices(parts, choices);
  const isBound = turns.some((turn) => turn.kind === 'model' && turn.binding) && familyOf(model).bindsThinking;
  return isBound ? withUnboundThinking(prompt, turns) : prompt;
}

function toolPart({ name, description, parameters }: ToolDefinition): Part {
  const content = { kind: 'tool', name, description, parameters } as const;
  return { id: `tool/${name}`, layer: 'tools', label: name, author: 'extension', content };
}

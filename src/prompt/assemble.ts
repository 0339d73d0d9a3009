import { applyChoices, type Choice } from './choices';
import type { Context } from './context';
import { conversationParts, type Turn } from './conversation';
import { partOf, type Part, type Prompt, type ToolDefinition } from './part';

export interface Ingredients {
  readonly context: Context;
  readonly tools: readonly ToolDefinition[];
  readonly turns: readonly Turn[];
  readonly choices: readonly Choice[];
}

/** Pure: the same ingredients give the same prompt. `origin` names the model that will read it. */
export function assemble({ context, tools, turns, choices }: Ingredients, origin: string): Prompt {
  const parts = [
    ...context.parts.map((part) => partOf(part, 'system')),
    ...tools.map(toolPart),
    ...conversationParts(turns, origin),
  ];
  return applyChoices(parts, choices);
}

function toolPart({ name, description, parameters }: ToolDefinition): Part {
  const content = { kind: 'tool', name, description, parameters } as const;
  return { id: `tool/${name}`, layer: 'tools', label: name, author: 'extension', content };
}

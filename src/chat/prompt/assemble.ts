import { familyOf } from '../../models/billing';
import type { Choice } from '../../request/choices';
import { edit } from '../../request/edit';
import { partOf, type Prompt, type Snapshot } from '../../request/part';
import { redactedParts } from '../../request/redact';
import { originOf, type Context, type Turn } from '../../rounds/turns';
import { withUnboundThinking } from './binding';
import { chosenConversation } from './compacted';
import { withScopedRules } from './context/scoped-rules';
import { withoutIdleSkills } from './context/skills';
import { groundingParts } from './grounding';
import { serverNoteParts, toolParts, withoutIdleServerNotes, type ToolSet } from './tools';

export interface Ingredients {
  readonly context: Context;
  readonly tools: ToolSet;
  readonly turns: readonly Turn[];
  readonly choices: readonly Choice[];
  /** Those that the user has redacted. */
  readonly secrets?: readonly string[];
}

/** Pure: the same ingredients give the same prompt. What a model can take back depends on which it is. */
export function assemble(
  { context, tools, turns, choices, secrets = [] }: Ingredients,
  url: string,
  model: string,
): Prompt {
  const isExample = ({ layer }: Snapshot) => layer === 'examples';
  const parts = [
    ...context.parts.filter((part) => !isExample(part)).map((part) => partOf(part, 'system')),
    ...serverNoteParts(tools),
    ...groundingParts(choices),
    ...toolParts(tools, turns),
    ...context.parts.filter(isExample).map((part) => partOf(part, 'user')),
  ];
  const chosen = [
    ...withoutIdleServerNotes(edit(parts, choices), tools),
    ...chosenConversation(turns, choices, originOf(url, model)),
  ];
  const prompt = redactedParts(withScopedRules(withoutIdleSkills(chosen, context.parts), context.parts), secrets);
  const isBound = turns.some((turn) => turn.kind === 'model' && turn.binding) && familyOf(model).bindsThinking;
  return isBound ? withUnboundThinking(prompt, turns) : prompt;
}

import type { Amendment, EditingRules } from '../format';
import type { Message, ToolEntry } from '../reading';
import type { Candidate } from '../refusals/refusal';
import { endsOnReasoning, hasBlocks } from '../refusals/shared';
import { bindingBeta, droppingNotice, droppingUnbound, hasBoundThinking } from './thinking';

/** A conversation opens with the user, and one that ends with the model asks it to go on, which recent models refuse. */
function needsPlaceholder(messages: readonly Message[], index: number): boolean {
  const message = messages[index];
  if (!message || hasBlocks(message)) return endsOnReasoning(message);
  if (keepsSystemInPlace(messages, index)) return true;
  if (message.role !== 'user') return false;
  const isTurn = (each: Message) => each.role !== 'system' && hasBlocks(each);
  const before = messages.findLast((each, at) => at < index && isTurn(each));
  const after = messages.find((each, at) => at > index && isTurn(each));
  if (before && after) return false;
  return (before ?? after)?.role !== 'user';
}

/** A system message among the turns must follow the user's, and be the last or come before the model's. */
function keepsSystemInPlace(messages: readonly Message[], index: number): boolean {
  const isInList = (each: Message) => each.path !== 'system' && hasBlocks(each);
  const before = messages.findLast((each, at) => at < index && isInList(each))?.role;
  const after = messages.find((each, at) => at > index && isInList(each))?.role;
  if (messages[index]?.role === 'system') return false;
  return (after === 'system' && before !== 'user') || (before === 'system' && after === 'user');
}

function fieldsToDropWith(stayingTools: readonly ToolEntry[]): string[] {
  const [first] = stayingTools;
  if (!first) return ['tool_choice'];
  // A request must have one tool that is not deferred.
  return stayingTools.every(({ type }) => type === 'deferred') ? [`${first.path}.defer_loading`] : [];
}

function afterChange(changed: Candidate): Amendment | undefined {
  if (!hasBoundThinking(changed)) return undefined;
  const betas = new Set([...(changed.headers['anthropic-beta']?.split(',') ?? []), bindingBeta]);
  return {
    fields: { thinking: droppingUnbound(changed.body.thinking) },
    headers: { 'anthropic-beta': [...betas].join(',') },
    notice: droppingNotice,
  };
}

export const messagesEditing: EditingRules = {
  needsPlaceholder,
  fieldsToDropWith,
  breakpointField: 'cache_control',
  afterChange,
};

import { bindingBeta, droppingNotice, droppingUnbound, hasBoundThinking } from '../anthropic-messages/thinking';
import type { Amendment, EditingRules } from '../format';
import { listOf, objectOf } from '../json';
import type { Item } from '../reading';
import type { Candidate } from '../refusals/refusal';
import { keepsEveryTurn } from '../refusals/shared';
import { loneDocument } from './refusals';

/** The path of the member that follows this item in its list. */
const pathAfter = ({ path }: Item) =>
  path.replace(/\[(\d+)\](\.text)?$/, (_, index: string) => `[${Number(index) + 1}]`);

/** The cache point of a removed item marks the one before it. It must go if that has its own, is reasoning, or is absent. */
function strandedCachePoints(list: readonly Item[], removed: ReadonlySet<Item>): string[] {
  const paths: string[] = [];
  let canBeMarked = false;
  for (const item of list) {
    if (!removed.has(item)) canBeMarked = item.kind !== 'reasoning';
    if (!item.cacheMinutes) continue;
    if (removed.has(item) && !canBeMarked) paths.push(pathAfter(item));
    canBeMarked = false;
  }
  return paths;
}

function afterChange(changed: Candidate): Amendment | undefined {
  if (!hasBoundThinking(changed)) return undefined;
  const old = objectOf(changed.body.additionalModelRequestFields);
  const betas = new Set([...listOf(old.anthropic_beta), bindingBeta]);
  const fields = { ...old, thinking: droppingUnbound(old.thinking), anthropic_beta: [...betas] };
  return { fields: { additionalModelRequestFields: fields }, headers: {}, notice: droppingNotice };
}

export const converseEditing: EditingRules = {
  needsPlaceholder: (messages, index) =>
    keepsEveryTurn(messages, index) || loneDocument(messages[index]?.blocks ?? []) !== undefined,
  fieldsToDropWith: (staying) => (staying.length ? [] : ['toolConfig']),
  fieldsTiedTo: (removed, { tools, messages }) =>
    [tools, ...messages.map(({ blocks }) => blocks)].flatMap((list) => strandedCachePoints(list, removed)),
  callsNeedATool: true,
  editedResult: (text) => ({ text }),
  afterChange,
};

/** What Anthropic is inferred to put before a conversation, and the bill for the two together. */
import type { Block, Reading, ToolEntry } from '../../../formats/reading';
import type { AnthropicRules } from '../../../models/billing';
import { beyondText } from '../beyond-text';
import { framingRows, type Bill, type Charge, type Counting, type Doubt } from '../bill';
import { spacedJson, withAsciiEscapes } from '../python-json';
import { claudeDoubts, mustCall } from './doubts';
import { boundary, content, marker, rowsOf, unseen, type Segment } from './segments';
import { conversationSegments, turnsOf, type OtherBlock, type Turn } from './turns';

const formatPreamble = 81;
const taskBudgetPreamble = 34;

export function billAnthropic(reading: Reading, counting: Counting, rules: AnthropicRules): Bill {
  const doubts: Doubt[] = [];
  const turns = turnsOf(reading.messages);
  const system = turns[0]?.speaker === 'system' ? turns.shift() : undefined;
  const beyond = beyondText(reading, counting, doubts);
  const toolsByName = new Map(reading.tools.map((tool) => [tool.name, tool]));
  const loaded = new Set<string>();
  const other: OtherBlock = (item, role) => {
    if (isBillingHeader(item, role)) return [content({ item, role, tokens: 0 })];
    if (item.kind === 'reference') {
      // A reference stands for the tool's definition. A deferred tool's own row pays for the first.
      const tool = toolsByName.get(item.text);
      const isRepeat = tool && (tool.type !== 'deferred' || loaded.has(tool.name));
      loaded.add(item.text);
      const tokens = isRepeat ? counting.count(toolText(tool)) : 0;
      return [content({ item, role, tokens }), unseen('tools', rules.toolReference)];
    }
    const charge = beyond(item, role);
    return charge && [content(charge)];
  };
  const conversation = conversationSegments(turns, rules, other);
  const toolCharges = reading.tools.map((item): Charge => {
    if (item.type === 'hosted') return { item, uncounted: true };
    return item.type === 'deferred' && !loaded.has(item.name) ? { item, tokens: 0 } : { item, text: toolText(item) };
  });

  const sections = [
    toolsSection(toolCharges, reading, turns, counting, rules),
    (system?.said ?? []).flatMap(
      ({ block: item, message: { role } }) => other(item, role) ?? content({ item, role, text: item.text }),
    ),
    ...optionSections(reading, counting, rules),
  ].filter((section) => section.length);
  const segments = [
    unseen('reply', rules.perRequest),
    ...sections.flatMap((section, index) => {
      const isSetApart = rules.sectionGaps === 'before' || (rules.sectionGaps === 'between' && index > 0);
      const followsTools = index === 1 && toolCharges.length > 0;
      return isSetApart ? [marker(followsTools ? 'tools' : 'messages', '\n\n'), ...section] : section;
    }),
    ...conversation,
  ];
  const { charges, framing } = rowsOf(segments, counting.count);
  return {
    charges,
    framing: framingRows(framing),
    doubts: [...doubts, ...claudeDoubts(reading, turns, counting, rules)],
    toolText: toolCharges.map(({ text = '' }) => text).join(''),
  };
}

/** Claude Code's first system block is a note to the API, which takes it out. */
const isBillingHeader = ({ text }: Block, role: string) =>
  role === 'system' && /^x-anthropic-billing-header:.*$/.test(text);

function toolText({ name, description, schema, examples }: ToolEntry): string {
  const definition = {
    ...(description && { description }),
    ...(examples ? { examples } : {}),
    name,
    parameters: schema ?? {},
  };
  return `<function>${withAsciiEscapes(spacedJson(definition, { sortKeys: true }))}</function>\n`;
}

function toolsSection(
  charges: readonly Charge[],
  reading: Reading,
  turns: readonly Turn[],
  { count }: Counting,
  rules: AnthropicRules,
): Segment[] {
  const { tools, toolChoice } = reading;
  if (!tools.length) return [];
  const [free, forced] = toolChoice?.onlyOne ? (rules.oneCallPreamble ?? rules.toolPreamble) : rules.toolPreamble;
  // To force a call, the provider writes the start of one into the reply. After a result, its gap is there already.
  const sharedGap = turns.at(-1)?.speaker === 'results' ? 1 : 0;
  return [
    unseen('tools', mustCall(reading) ? forced - sharedGap : free),
    ...charges.map(content),
    unseen('tools', tools.some(({ type }) => type === 'deferred') ? rules.deferredTools : 0),
    unseen('choice', toolChoice?.name ? count(`="${toolChoice.name}">`) : 0),
  ];
}

function optionSections(reading: Reading, { count }: Counting, rules: AnthropicRules): Segment[][] {
  const { responseFormat: item, thinking, taskBudget } = reading;
  const adaptive = thinking === 'adaptive' && !mustCall(reading) ? rules.thinking.adaptive : 0;
  const thinkingTokens = thinking === 'enabled' ? rules.thinking.enabled : adaptive;
  return [
    item
      ? [unseen('format', formatPreamble), content({ item, text: JSON.stringify(item.schema, null, 2) }), boundary]
      : [],
    thinkingTokens ? [unseen('thinking', thinkingTokens)] : [],
    taskBudget === undefined ? [] : [unseen('budget', taskBudgetPreamble + count(String(taskBudget)))],
  ];
}

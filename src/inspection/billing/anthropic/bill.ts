/** Claude's vocabulary is not public, so this is the documented overhead plus a linear estimate from o200k. */
import { argumentsOf } from '../../../formats/content';
import { isObject } from '../../../formats/json';
import type { Block, Reading, ToolEntry } from '../../../formats/reading';
import type { AnthropicRules } from '../../../models/billing';
import { beyondText } from '../beyond-text';
import { doubt, framingRows, sum, type Bill, type Charge, type Counting, type Doubt } from '../bill';

/** Fitted to recordings up to August 2026. */
const overhead = {
  turn: 3,
  tools: 3,
  deferredTools: 100,
  loadedTool: 13,
  named: 9,
  call: 44,
  parallelCall: 28,
  argument: 12,
  format: 102,
  thinking: 29,
  taskBudget: 36,
};
const formatRate = 0.37;

/** o200k joins punctuation to a following word or line end, and Claude's vocabulary seldom does. */
function weightOf(token: string): number {
  if (/\S\n/.test(token)) return 2.06;
  // No recording has much text outside ASCII. This weight is a guess, and widens the range.
  if (isForeign(token)) return 1.5;
  return /^[^\s\p{L}\d']\p{L}/u.test(token) ? 1.5 : 1.06;
}

const isForeign = (token: string) => token === '' || /[^\s -~]/.test(token);

export function billAnthropic(reading: Reading, counting: Counting, rules: AnthropicRules): Bill {
  const { messages, tools, toolChoice, responseFormat, thinking } = reading;
  const doubts: Doubt[] = [];
  const blocks = messages.flatMap((message) => message.blocks);
  const loaded = new Set(blocks.flatMap((block) => (block.kind === 'reference' ? [block.text] : [])));
  const toolCharges = tools.map((item): Charge => {
    if (item.type === 'hosted') return { item, uncounted: true };
    return item.type === 'deferred' && !loaded.has(item.name) ? { item, tokens: 0 } : { item, text: toolText(item) };
  });
  const formatCharges = responseFormat ? [{ item: responseFormat, text: spaced(responseFormat.schema) }] : [];
  const other = beyondText(reading, counting, doubts);
  const charges = messages.flatMap(({ role, blocks }) =>
    blocks.map((item): Charge => other(item, role) ?? { item, role, text: blockText(item) }),
  );

  const conversation = messages.slice(messages[0]?.role === 'system' ? 1 : 0);
  const turns = conversation.filter(({ role }, index) => index > 0 && role !== conversation[index - 1]?.role).length;
  const calls = sum(messages, (message) =>
    sum([...message.blocks.filter(({ kind }) => kind === 'call').entries()], ([index, { text }]) => {
      const inputs = Object.keys(argumentsOf({ arguments: text }) ?? {}).length;
      return overhead.call + (index ? overhead.parallelCall : 0) + overhead.argument * inputs;
    }),
  );
  const [free, forced] = rules.toolPrompt;
  const mustCall = tools.length > 0 && (toolChoice?.mode === 'named' || toolChoice?.mode === 'required');
  const deferred = rules.textScale > 1 && tools.some(({ type }) => type === 'deferred') ? overhead.deferredTools : 0;
  const toolPrompt = mustCall ? forced : free;
  const framing = framingRows({
    messages: overhead.turn * turns,
    reply: rules.perRequest + (reading.taskBudget ? overhead.taskBudget : 0),
    tools: tools.length ? toolPrompt + overhead.tools + deferred + overhead.loadedTool * loaded.size : 0,
    choice: toolChoice?.name && tools.length ? overhead.named + counting.count(toolChoice.name) : 0,
    calls,
    format: sum(formatCharges, ({ text }) => Math.round(overhead.format + formatRate * counting.count(text))),
    thinking: thinking === 'enabled' ? overhead.thinking : thinking === 'adaptive' ? rules.adaptiveThinking : 0,
  });

  const all: Charge[] = [...toolCharges, ...formatCharges, ...charges];
  const textTokens = sum(all, ({ text = '' }) => counting.count(text)) * rules.textScale;
  const foreign = sum(all, ({ text = '' }) => text.replace(/[\s -~]+/g, '').length);
  // The recordings are mostly short prose. Long prompts hold code and rare words, which Claude cuts finer.
  const margin = (share: number) => Math.max(1, Math.round(textTokens * share * (rules.textScale > 1 ? 1.5 : 1)));
  const reason = 'Claude’s vocabulary is not public, so its text is estimated from another.';
  doubts.push(doubt(reason, margin(0.07), margin(textTokens > 1000 ? 0.2 : 0.14) + foreign / 2));
  if (framing.length > 2 || tools.length) {
    doubts.push(
      doubt(
        'The markers around tools, calls and formats are averages.',
        6 + 0.2 * calls + (responseFormat ? 15 : 0) + deferred / 4,
      ),
    );
  }
  const toolTexts = toolCharges.flatMap(({ text }) => text ?? []);
  return {
    charges: all,
    framing,
    doubts,
    toolText: toolTexts.join('\n'),
    weigh: { weight: weightOf, scale: rules.textScale },
  };
}

const toolText = ({ name, description, schema }: ToolEntry) => spaced({ description, name, parameters: schema ?? {} });

/** A call's arguments are read as names and values, without their JSON. */
function blockText(block: Block): string {
  // Claude Code's first system block is a note to the API, which takes it out.
  if (block.kind === 'reference' || block.text.startsWith('x-anthropic-billing-header:')) return '';
  if (block.kind !== 'call') return block.text;
  const inputs = Object.entries(argumentsOf({ arguments: block.text }) ?? {});
  return [
    block.name,
    ...inputs.flatMap(([name, value]) => [name, typeof value === 'string' ? value : spaced(value)]),
  ].join(' ');
}

/** JSON with a space after each comma and colon. */
function spaced(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(spaced).join(', ')}]`;
  if (!isObject(value)) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, each]) => `${JSON.stringify(key)}: ${spaced(each)}`)
    .join(', ')}}`;
}

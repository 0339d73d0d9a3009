/** A count of Claude's is exact only if recorded bills cover each feature that the request has. */
import type { Reading } from '../../../formats/reading';
import type { AnthropicRules, ClaudeFeature } from '../../../models/billing';
import { groupBy } from '../../../shared/lists';
import { doubt, sum, type Counting, type Doubt } from '../bill';
import type { Turn } from './turns';

/** The words for each feature, and how far the bill may lie from the count each time that a request has it. */
const features: Record<ClaudeFeature, readonly [name: string, tokens: number]> = {
  severalBlocks: ['several texts in one message', 1],
  tools: ['tools', 40],
  forcedCall: ['a forced call', 20],
  oneCallAtATime: ['one call at a time', 50],
  calls: ['tool calls', 2],
  parallelCalls: ['parallel calls', 8],
  errors: ['a result that is an error', 6],
  parallelErrors: ['an error among parallel results', 6],
  piecedResults: ['a result in several pieces', 2],
  deferredTools: ['deferred tools', 10],
  references: ['tools that are loaded on the way', 30],
  format: ['an output schema', 4],
  thinkingBudget: ['a budget for thinking', 2],
  adaptiveThinking: ['adaptive thinking', 17],
  taskBudget: ['a task budget', 4],
  lateSystem: ['a system message during the conversation', 6],
  openingReply: ['a conversation that the user does not open', 12],
  prefill: ['a prefilled reply', 1],
  inputExamples: ['a tool’s examples', 60],
  callsWithoutTools: ['calls in a request without tools', 20],
  foreignSchemas: ['characters outside ASCII in a schema', 4],
};

export const mustCall = ({ tools, toolChoice }: Reading): boolean =>
  tools.length > 0 && (toolChoice?.mode === 'named' || toolChoice?.mode === 'required');

export function claudeDoubts(
  reading: Reading,
  turns: readonly Turn[],
  { model, url, count }: Counting,
  rules: AnthropicRules,
): Doubt[] {
  const doubts = uncoveredFeatures(reading, turns, rules);
  // Vertex puts `@` before a date, and a gateway its own word and `/` before the name. An ARN is Bedrock's.
  const hasGatewayName = /[@/]/.test(model) && !model.startsWith('arn:');
  if (hasGatewayName || url.includes('/publishers/'))
    doubts.push(doubt('No bills of Claude on Vertex or through a gateway are recorded.', 4));
  if (reading.serverClearsResults) {
    const used = turns
      .flatMap(({ said }) => said)
      .filter(({ block }) => block.kind === 'result' || block.kind === 'call');
    const clearable = sum(used, ({ block }) => count(block.text));
    doubts.push(doubt('The provider is asked to clear old results, and bills only those that it keeps.', clearable, 0));
  }
  return doubts;
}

function uncoveredFeatures(reading: Reading, turns: readonly Turn[], { covered }: AnthropicRules): Doubt[] {
  const times = occurrences(reading, turns);
  const open = (Object.keys(features) as ClaudeFeature[]).filter((each) => times[each] && !covered.includes(each));
  if (!open.length) return [];
  const names = new Intl.ListFormat('en-GB').format(open.map((each) => features[each][0]));
  const tokens = sum(open, (each) => features[each][1] * Number(times[each]));
  return [doubt(`Too few bills of this model are recorded to be sure what the provider adds for ${names}.`, tokens)];
}

function occurrences(reading: Reading, turns: readonly Turn[]): Record<ClaudeFeature, number | boolean> {
  const { messages, tools, toolChoice, thinking, responseFormat } = reading;
  const blocks = messages.flatMap((message) => message.blocks);
  const howMany = <T>(items: readonly T[], test: (item: T) => unknown) => items.filter(test).length;
  const answers = turns
    .filter(({ speaker }) => speaker === 'results')
    .map(({ said }) => [...groupBy(said, ({ callId }) => callId).values()]);
  const parallel = answers.filter((results) => results.length > 1).flat();
  const isError = (pieces: Turn['said']) => pieces.some(({ block }) => block.kind === 'result' && block.isError);
  const hasTools = tools.length > 0;
  return {
    severalBlocks: sum(messages, (message) => Math.max(0, howMany(message.blocks, ({ kind }) => kind === 'text') - 1)),
    tools: hasTools,
    forcedCall: mustCall(reading),
    oneCallAtATime: hasTools && toolChoice?.onlyOne === true,
    calls: howMany(blocks, ({ kind }) => kind === 'call'),
    parallelCalls: parallel.length,
    errors: howMany(answers.flat(), isError),
    parallelErrors: howMany(parallel, isError),
    piecedResults:
      howMany(answers.flat(), (pieces) => howMany(pieces, ({ block }) => block.kind === 'result') > 1) +
      howMany(blocks, (block) => block.kind === 'result' && block.isJoined),
    deferredTools: tools.some(({ type }) => type === 'deferred'),
    references: howMany(blocks, ({ kind }) => kind === 'reference'),
    format: responseFormat !== undefined,
    thinkingBudget: thinking === 'enabled',
    adaptiveThinking: thinking === 'adaptive',
    taskBudget: reading.taskBudget !== undefined,
    lateSystem: howMany(turns, ({ speaker }) => speaker === 'system'),
    openingReply: turns.length > 0 && turns[0]?.speaker !== 'human',
    prefill: turns.at(-1)?.speaker === 'assistant',
    inputExamples: howMany(tools, ({ examples }) => examples),
    callsWithoutTools: !hasTools && answers.length > 0,
    foreignSchemas: responseFormat ? responseFormat.text.replace(/[\0-~]+/g, '').length : 0,
  };
}

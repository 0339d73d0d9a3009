import { familyOf } from '../../models/billing';
import type { ModelOptions } from '../../models/options';
import { bindingBeta, hasUnboundThinking, thinkingFields } from '../anthropic-messages/thinking';
import { argumentsOf } from '../content';
import {
  encodeTools,
  isSystem,
  isUsersTurn,
  joinTexts,
  messageRuns,
  shareResult,
  turnsOf,
  type BodyWriter,
  type Encodable,
} from '../encoding';

const cachePoint = { cachePoint: { type: 'default' } };

/** Any other model refuses a request that has a cache point. */
const takesCachePoints = /claude-(3-7|3-5-haiku|[a-z]+-\d)|amazon\.nova/;

/** One cache point follows the system prompt, so that a change in the conversation keeps that much. One ends the request. */
export function encodeConverse(
  parts: readonly Encodable[],
  settings: ModelOptions,
  writer: BodyWriter,
  reserve: number,
): object {
  const { model } = settings;
  const tools = encodeTools(
    parts,
    writer,
    // An empty description is refused.
    ({ name, description, parameters }) => ({
      toolSpec: { name, description: description || undefined, inputSchema: { json: parameters } },
    }),
    'toolConfig.tools',
  );
  const encodeBlock = tools ? block : blockWithoutTools;
  const blocks = (own: readonly Encodable[], path: string, endsPrefix: boolean) => [
    ...messageRuns(own, shareResult).map((run, index) => encodeBlock(run, `${path}[${index}]`, writer)),
    ...(endsPrefix && takesCachePoints.test(model) ? [cachePoint] : []),
  ];
  const system = parts.filter(isSystem);
  const turns = turnsOf(parts);
  const isClaude = familyOf(model).rules.maker === 'anthropic';
  return {
    toolConfig: tools && { tools },
    system: system.length ? blocks(system, 'system', true) : undefined,
    messages: turns.map((turn, at) => ({
      role: isUsersTurn(turn[0]) ? 'user' : 'assistant',
      content: blocks(turn, `messages[${at}].content`, at === turns.length - 1 && !isNovaResult(model, turn)),
    })),
    inferenceConfig: {
      // Bedrock would cut Claude's replies at 4,096 tokens. Other models refuse a limit above their own.
      maxTokens: isClaude ? Math.max(1, reserve) : settings.maxOutputTokens,
      temperature: settings.temperature,
    },
    additionalModelRequestFields: isClaude ? claudeFields(parts, settings) : reasoningField(settings),
  };
}

/** Nova refuses a cache point straight after a tool's result. */
const isNovaResult = (model: string, turn: readonly Encodable[]) =>
  model.includes('amazon.nova') && turn.at(-1)?.content.kind === 'result';

function claudeFields(parts: readonly Encodable[], settings: ModelOptions): object | undefined {
  const fields = thinkingFields(parts, settings);
  return fields.thinking && { ...fields, anthropic_beta: hasUnboundThinking(parts) ? [bindingBeta] : undefined };
}

function reasoningField({ model, reasoningEffort: effort }: ModelOptions): object | undefined {
  if (!effort || effort === 'none') return undefined;
  if (model.includes('amazon.nova')) return { reasoningConfig: { type: 'enabled', maxReasoningEffort: effort } };
  return { reasoning_effort: effort };
}

function block(run: [Encodable, ...Encodable[]], path: string, writer: BodyWriter): object | undefined {
  const { key, content } = run[0];
  writer.place(key, { path });
  switch (content.kind) {
    case 'system':
    case 'user':
    case 'text':
      return { text: joinTexts(run, `${path}.text`, writer) };
    case 'image':
      return {
        image: { format: content.mediaType.replace('image/', ''), source: { bytes: writer.text([content.base64]) } },
      };
    case 'call':
      return { toolUse: { toolUseId: content.callId, name: content.name, input: argumentsOf(content) } };
    case 'result': {
      const text = joinTexts(run, `${path}.toolResult.content[0].text`, writer);
      return {
        toolResult: { toolUseId: content.callId, content: [{ text }], status: content.failed ? 'error' : undefined },
      };
    }
    default:
      return 'native' in content ? content.native : undefined;
  }
}

/** Bedrock refuses calls and results in a request that has no tool, so there they are told as text. */
function blockWithoutTools(run: [Encodable, ...Encodable[]], path: string, writer: BodyWriter): object | undefined {
  const [first, ...rest] = run;
  const { content } = first;
  const told = (text: string) => block([{ ...first, content: { kind: 'text', text } }, ...rest], path, writer);
  if (content.kind === 'call') return told(`[Called ${content.name} with ${content.arguments}]`);
  if (content.kind === 'result' && !content.text.trim()) return told('[The result was empty.]');
  return content.kind === 'result' ? told(content.text) : block(run, path, writer);
}

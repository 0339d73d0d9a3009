import type { ModelOptions } from '../../models/options';
import { bindingBeta, hasUnboundThinking, thinkingFields } from '../anthropic-messages/thinking';
import { argumentsOf } from '../content';
import {
  encodeTools,
  isSystem,
  isUsersTurn,
  joinResult,
  joinTexts,
  messageRuns,
  shareResult,
  turnsOf,
  withReplyAfterResults,
  type BodyWriter,
  type Encodable,
  type Run,
} from '../encoding';
import { isClaude, isNova, takesCachePoints, takesResultStatus, wantsResultsAlone } from './models';

const cachePoint = { cachePoint: { type: 'default' } };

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
    ...messageRuns(own, shareResult).map((run, index) => encodeBlock(run, `${path}[${index}]`, writer, model)),
    ...(endsPrefix && takesCachePoints(model) ? [cachePoint] : []),
  ];
  const system = parts.filter(isSystem);
  const turns = turnsOf(wantsResultsAlone(model) ? withReplyAfterResults(parts) : parts);
  return {
    toolConfig: tools && { tools },
    system: system.length ? blocks(system, 'system', true) : undefined,
    messages: turns.map((turn, at) => ({
      role: isUsersTurn(turn[0]) ? 'user' : 'assistant',
      content: blocks(turn, `messages[${at}].content`, at === turns.length - 1 && !isNovaResult(model, turn)),
    })),
    inferenceConfig: {
      // Bedrock would cut Claude's replies at 4,096 tokens. Other models refuse a limit above their own.
      maxTokens: isClaude(model) ? Math.max(1, reserve) : settings.maxOutputTokens,
      temperature: settings.temperature,
    },
    additionalModelRequestFields: isClaude(model) ? claudeFields(parts, settings) : reasoningField(settings),
  };
}

/** Nova refuses a cache point straight after a tool's result. */
const isNovaResult = (model: string, turn: readonly Encodable[]) =>
  isNova(model) && turn.at(-1)?.content.kind === 'result';

function claudeFields(parts: readonly Encodable[], settings: ModelOptions): object | undefined {
  const fields = thinkingFields(parts, settings);
  return fields.thinking && { ...fields, anthropic_beta: hasUnboundThinking(parts) ? [bindingBeta] : undefined };
}

function reasoningField({ model, reasoningEffort: effort }: ModelOptions): object | undefined {
  if (!effort || effort === 'none') return undefined;
  if (isNova(model)) return { reasoningConfig: { type: 'enabled', maxReasoningEffort: effort } };
  return { reasoning_effort: effort };
}

function block(run: Run, path: string, writer: BodyWriter, model: string): object | undefined {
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
      const text = joinResult(run, `${path}.toolResult.content[0].text`, writer);
      const status = content.failed && takesResultStatus(model) ? 'error' : undefined;
      return { toolResult: { toolUseId: content.callId, content: [{ text }], status } };
    }
    default:
      return 'native' in content ? content.native : undefined;
  }
}

/** Bedrock refuses calls and results in a request that has no tool, so there they are told as text. */
function blockWithoutTools(run: Run, path: string, writer: BodyWriter, model: string): object | undefined {
  const [first] = run;
  const { content } = first;
  if (content.kind === 'result') return { text: joinResult(run, `${path}.text`, writer) };
  if (content.kind !== 'call') return block(run, path, writer, model);
  const text = `[Called ${content.name} with ${content.arguments}]`;
  return block([{ ...first, content: { kind: 'text', text } }], path, writer, model);
}

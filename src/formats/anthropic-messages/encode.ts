import type { ModelOptions } from '../../models/options';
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
  type BodyWriter,
  type Encodable,
  type Run,
} from '../encoding';
import { bindingBeta, hasUnboundThinking, thinkingFields } from './thinking';

const breakpoint = { type: 'ephemeral' };

/** One breakpoint follows the system prompt, so that a change in the conversation keeps that much. One ends the request. */
export function encodeMessages(
  parts: readonly Encodable[],
  settings: ModelOptions,
  writer: BodyWriter,
  reserve: number,
): object {
  const system = parts.filter(isSystem);
  return {
    model: settings.model,
    tools: encodeTools(parts, writer, ({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
    system: system.length
      ? system.map((part, index) => ({
          ...block([part], `system[${index}]`, writer),
          cache_control: index === system.length - 1 ? breakpoint : undefined,
        }))
      : undefined,
    messages: turnsOf(parts).map((run, at) => ({
      role: isUsersTurn(run[0]) ? 'user' : 'assistant',
      content: messageRuns(run, shareResult).map((shared, index) =>
        block(shared, `messages[${at}].content[${index}]`, writer),
      ),
    })),
    cache_control: breakpoint,
    // This format has no default.
    max_tokens: Math.max(1, reserve),
    ...thinkingFields(parts, settings),
    temperature: settings.temperature,
    stream: true,
  };
}

export function messagesHeaders(
  { apiVersion = '2023-06-01' }: ModelOptions,
  parts: readonly Encodable[],
): Record<string, string> {
  return {
    'anthropic-version': apiVersion,
    ...(hasUnboundThinking(parts) && { 'anthropic-beta': bindingBeta }),
  };
}

function block(run: Run, path: string, writer: BodyWriter): object | undefined {
  const { key, content } = run[0];
  writer.place(key, { path });
  switch (content.kind) {
    case 'system':
    case 'user':
    case 'text':
      return { type: 'text', text: joinTexts(run, `${path}.text`, writer) };
    case 'image':
      return {
        type: 'image',
        source: { type: 'base64', media_type: content.mediaType, data: writer.text([content.base64]) },
      };
    case 'call':
      return { type: 'tool_use', id: content.callId, name: content.name, input: argumentsOf(content) };
    case 'result':
      return {
        type: 'tool_result',
        tool_use_id: content.callId,
        content: (content.failed ? joinResult : joinTexts)(run, `${path}.content`, writer),
        is_error: content.failed || undefined,
      };
    default:
      return 'native' in content ? content.native : undefined;
  }
}

import type { ModelOptions } from '../../models/options';
import { argumentsOf } from '../content';
import { encodeTools, joinTexts, messageRuns, shareResult, type BodyWriter, type Encodable } from '../encoding';

export const bindingBeta = 'thinking-binding-controls-2026-08-01';
const breakpoint = { type: 'ephemeral' };

/** One breakpoint follows the system prompt, so that a change in the conversation keeps that much. One ends the request. */
export function encodeMessages(
  parts: readonly Encodable[],
  settings: ModelOptions,
  writer: BodyWriter,
  reserve: number,
): object {
  const system = parts.filter(({ content }) => content.kind === 'system');
  const runs = messageRuns(
    parts.filter(({ content }) => content.kind !== 'system'),
    (a, b) => roleOf(a) === roleOf(b),
  );
  const { reasoningEffort: effort } = settings;
  const thinking = effort ? { type: effort === 'none' ? 'disabled' : 'adaptive' } : undefined;
  return {
    model: settings.model,
    tools: encodeTools(parts, writer, ({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
    system: system.length
      ? system.map((part, index) => ({
          ...block([part], `system[${index}]`, writer),
          cache_control: index === system.length - 1 ? breakpoint : undefined,
        }))
      : undefined,
    messages: runs.map((run, at) => ({
      role: roleOf(run[0]),
      content: messageRuns(run, shareResult).map((shared, index) =>
        block(shared, `messages[${at}].content[${index}]`, writer),
      ),
    })),
    cache_control: breakpoint,
    // This format has no default.
    max_tokens: Math.max(1, reserve),
    thinking: hasUnboundThinking(parts)
      ? { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } }
      : thinking,
    output_config: thinking?.type === 'adaptive' ? { effort } : undefined,
    temperature: settings.temperature,
    stream: true,
  };
}

/** Leaving out only the blocks that no longer match is not enough for Anthropic: it must be asked to drop them. */
const hasUnboundThinking = (parts: readonly Encodable[]) => parts.some(({ unbound }) => unbound);

export function messagesHeaders(
  { apiVersion = '2023-06-01' }: ModelOptions,
  parts: readonly Encodable[],
): Record<string, string> {
  return {
    'anthropic-version': apiVersion,
    ...(hasUnboundThinking(parts) && { 'anthropic-beta': bindingBeta }),
  };
}

const roleOf = ({ content: { kind } }: Encodable) =>
  ['user', 'image', 'result'].includes(kind) ? 'user' : 'assistant';

function block(run: [Encodable, ...Encodable[]], path: string, writer: BodyWriter): object | undefined {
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
        content: joinTexts(run, `${path}.content`, writer),
        is_error: content.failed || undefined,
      };
    default:
      return 'native' in content ? content.native : undefined;
  }
}

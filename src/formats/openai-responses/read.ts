import { countOf, listOf, objectOf, stringOrJson, textOf, type JsonObject } from '../json';
import { cacheOptionsOf } from '../openai-shared';
import {
  contentBlocks,
  misshapenFields,
  opaqueBlock,
  responseFormatOf,
  resultBlocks,
  toolChoiceOf,
  toolEntries,
  unseenFields,
  type Message,
  type Reading,
} from '../reading';

/** Items that bring tools in the middle of the input. */
const bringsTools = ({ type }: JsonObject) => type === 'additional_tools' || type === 'tool_search_output';

export function readResponses(body: JsonObject): Reading {
  const instructions = body.instructions
    ? [{ path: 'instructions', role: 'system', blocks: contentBlocks('instructions', body.instructions) }]
    : [];
  const items = listOf(body.input).map(objectOf);
  const input =
    typeof body.input === 'string'
      ? [{ path: 'input', role: 'user', blocks: contentBlocks('input', body.input) }]
      : items.flatMap((item, index) =>
          bringsTools(item) ? [] : readItem(item, `input[${index}]`, body.store !== false),
        );
  const { mode } = objectOf(body.reasoning);
  return {
    tools: [
      ...toolEntries('tools', body.tools),
      ...items.flatMap((item, index) => (bringsTools(item) ? toolEntries(`input[${index}].tools`, item.tools) : [])),
    ],
    messages: [...instructions, ...input],
    unseen: [
      ...unseenFields(body, ['previous_response_id', 'conversation', 'prompt']),
      ...misshapenFields(body, typeof body.input === 'string' ? ['tools'] : ['tools', 'input']),
      // In this mode the provider reads the prompt many times over.
      ...(mode === 'pro' ? [opaqueBlock('reasoning.mode', mode, 'pro reasoning mode')] : []),
    ],
    toolChoice: toolChoiceOf(body.tool_choice),
    responseFormat: responseFormatOf('text.format', objectOf(body.text).format),
    ...cacheOptionsOf(body),
    streams: body.stream === true,
    storedTurns: storedTurnsOf(body),
    outputLimit: countOf(body.max_output_tokens),
  };
}

function storedTurnsOf({ previous_response_id: reply, conversation }: JsonObject): Reading['storedTurns'] {
  if (!reply && !conversation) return undefined;
  return {
    afterReply: textOf(reply) || undefined,
    conversation: textOf(objectOf(conversation).id ?? conversation) || undefined,
  };
}

function readItem(item: JsonObject, path: string, mayBeStored: boolean): Message {
  switch (item.type ?? ('content' in item && 'message')) {
    case 'message':
      return { path, role: textOf(item.role), blocks: contentBlocks(`${path}.content`, item.content) };
    case 'function_call':
    case 'custom_tool_call': {
      const call = {
        callId: textOf(item.call_id),
        name: textOf(item.name),
        text: stringOrJson(item.arguments ?? item.input),
        isStored: mayBeStored && typeof item.id === 'string',
      };
      return { path, role: 'assistant', blocks: [{ kind: 'call', path, ...call }] };
    }
    case 'function_call_output':
    case 'custom_tool_call_output':
      return { path, role: 'tool', blocks: resultBlocks(`${path}.output`, item.call_id, item.output) };
    case 'reasoning': {
      const sealed = !listOf(item.content).length;
      return { path, role: 'assistant', blocks: [{ kind: 'reasoning', path, text: reasoningText(item), sealed }] };
    }
    default:
      return { path, role: 'assistant', blocks: [opaqueBlock(path, item)] };
  }
}

export function reasoningText(item: JsonObject): string {
  const pieces = listOf(item.content).length ? listOf(item.content) : listOf(item.summary);
  return pieces.map((piece) => textOf(objectOf(piece).text)).join('\n\n');
}

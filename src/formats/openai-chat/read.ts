import { countOf, listOf, objectOf, stringOrJson, textOf, type JsonObject } from '../json';
import { retentionOf } from '../openai-shared';
import {
  contentBlocks,
  misshapenFields,
  opaqueBlock,
  responseFormatOf,
  resultBlocks,
  toolChoiceOf,
  toolEntries,
  unseenFields,
  type Block,
  type Message,
  type Reading,
} from '../reading';

/** `functions`, `function_call` and the role `function` are the older spelling of tools. */
export function readChat(body: JsonObject): Reading {
  return {
    tools: [...toolEntries('tools', body.tools), ...toolEntries('functions', body.functions)],
    messages: listOf(body.messages).map((message, index) => readMessage(message, `messages[${index}]`)),
    unseen: [...unseenFields(body, ['web_search_options', 'system']), ...misshapenFields(body, ['tools', 'functions'])],
    cacheMinutes: retentionOf(body),
    toolChoice: toolChoiceOf(body.tool_choice ?? body.function_call),
    responseFormat: responseFormatOf('response_format', body.response_format),
    streams: body.stream === true,
    outputLimit: countOf(body.max_completion_tokens ?? body.max_tokens),
  };
}

function readMessage(json: unknown, path: string): Message {
  const message = objectOf(json);
  const role = textOf(message.role);
  if (!role) return { path, role: 'unknown', blocks: [opaqueBlock(path, json)] };
  if (role === 'tool' || role === 'function') {
    return {
      path,
      role: 'tool',
      blocks: resultBlocks(`${path}.content`, message.tool_call_id ?? message.name, message.content),
    };
  }
  const blocks = [
    ...reasoningBlocks(message, path),
    ...contentBlocks(`${path}.content`, message.content),
    ...contentBlocks(`${path}.refusal`, message.refusal),
    ...listOf(message.tool_calls).map((call, index) => callBlock(`${path}.tool_calls[${index}]`, objectOf(call))),
    ...(message.function_call ? [callBlock(`${path}.function_call`, { function: message.function_call })] : []),
    ...unseenFields(message, ['audio', 'images']).map((block) => ({ ...block, path: `${path}.${block.path}` })),
  ];
  return {
    path,
    role,
    name: textOf(message.name),
    blocks: blocks.length || 'content' in message ? blocks : [opaqueBlock(path, json)],
  };
}

function callBlock(path: string, call: JsonObject): Block {
  const { name, arguments: text, input } = objectOf(call.function ?? call.custom);
  return { kind: 'call', path, callId: textOf(call.id ?? name), name: textOf(name), text: stringOrJson(text ?? input) };
}

function reasoningBlocks({ reasoning_content: text, reasoning_details: details }: JsonObject, path: string): Block[] {
  if (details) {
    return [
      { kind: 'reasoning', path: `${path}.reasoning_details`, text: JSON.stringify(details, null, 2), sealed: true },
    ];
  }
  return typeof text === 'string'
    ? [{ kind: 'reasoning', path: `${path}.reasoning_content`, text, sealed: false }]
    : [];
}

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
  type Block,
  type BlockReader,
  type Message,
  type Reading,
} from '../reading';

/** `functions`, `function_call` and the role `function` are the older spelling of tools. */
export function readChat(body: JsonObject): Reading {
  return {
    tools: [...toolEntries('tools', body.tools), ...toolEntries('functions', body.functions)],
    messages: listOf(body.messages).map((message, index) => readMessage(message, `messages[${index}]`)),
    unseen: [...unseenFields(body, ['web_search_options', 'system']), ...misshapenFields(body, ['tools', 'functions'])],
    ...cacheOptionsOf(body),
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
    ...contentBlocks(`${path}.content`, message.content, thinkingBlock),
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

function reasoningBlocks(message: JsonObject, path: string): Block[] {
  const { reasoning_details: details } = message;
  if (details) {
    return [
      { kind: 'reasoning', path: `${path}.reasoning_details`, text: JSON.stringify(details, null, 2), sealed: true },
    ];
  }
  const field = ['reasoning_content', 'reasoning'].find((name) => typeof message[name] === 'string');
  return field ? [{ kind: 'reasoning', path: `${path}.${field}`, text: textOf(message[field]), sealed: false }] : [];
}

/** Mistral's reasoning is a block of the content, with a list of texts in it. */
const thinkingBlock: BlockReader = (path, block) =>
  block.type === 'thinking'
    ? [{ kind: 'reasoning', path, text: joinedTexts(block.thinking), sealed: false }]
    : undefined;

/** A string, or the texts of a list of blocks. */
export const joinedTexts = (content: unknown): string =>
  textOf(content) +
  listOf(content)
    .map((block) => textOf(objectOf(block).text))
    .join('');

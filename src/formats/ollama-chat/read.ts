import { CallPairing } from '../call-ids';
import { countOf, isObject, listOf, objectOf, stringOrJson, textOf, type JsonObject } from '../json';
import {
  contentBlocks,
  misshapenFields,
  opaqueBlock,
  responseFormatOf,
  resultBlocks,
  shownJson,
  toolEntries,
  type Block,
  type Message,
  type Reading,
} from '../reading';

export function readOllamaChat(body: JsonObject): Reading {
  const calls = new CallPairing();
  return {
    tools: toolEntries('tools', body.tools),
    messages: listOf(body.messages).map((message, index) => readMessage(message, `messages[${index}]`, calls)),
    unseen: misshapenFields(body, ['tools']),
    responseFormat: isObject(body.format) ? responseFormatOf('format', { schema: body.format }) : undefined,
    streams: body.stream !== false,
    outputLimit: countOf(objectOf(body.options).num_predict),
    window: countOf(objectOf(body.options).num_ctx),
  };
}

function readMessage(json: unknown, path: string, calls: CallPairing): Message {
  const { role, content, thinking, images, tool_calls: called, tool_name: tool, tool_call_id: id } = objectOf(json);
  if (!role) return { path, role: 'unknown', blocks: [opaqueBlock(path, json)] };
  const thought: Block[] = thinking
    ? [{ kind: 'reasoning', path: `${path}.thinking`, text: textOf(thinking), sealed: false }]
    : [];
  const said =
    role === 'tool'
      ? resultBlocks(`${path}.content`, calls.result(textOf(tool), textOf(id)), content)
      : contentBlocks(`${path}.content`, content);
  const pictures = listOf(images).map((image, index): Block => ({
    kind: 'image',
    path: `${path}.images[${index}]`,
    base64: textOf(image),
    text: shownJson(image),
  }));
  const callBlocks = listOf(called)
    .map(objectOf)
    .map((call, index): Block => {
      const { name, arguments: input } = objectOf(call.function);
      const callId = calls.call(textOf(name), textOf(call.id));
      return {
        kind: 'call',
        path: `${path}.tool_calls[${index}]`,
        callId,
        name: textOf(name),
        text: stringOrJson(input),
      };
    });
  return { path, role: textOf(role), blocks: [...thought, ...said, ...pictures, ...callBlocks] };
}

import { listOf, objectOf, textOf, type JsonObject } from '../json';
import { contentBlocks, opaqueBlock, resultBlocks, toolEntry, type Message, type Reading } from '../reading';

export function readResponses(body: JsonObject): Reading {
  const instructions = body.instructions
    ? [{ role: 'system', blocks: contentBlocks('instructions', body.instructions) }]
    : [];
  const input =
    typeof body.input === 'string'
      ? [{ role: 'user', blocks: contentBlocks('input', body.input) }]
      : listOf(body.input).map((item, index) => readItem(objectOf(item), `input[${index}]`));
  return {
    tools: listOf(body.tools).map((tool, index) => toolEntry(`tools[${index}]`, tool, objectOf(tool))),
    messages: [...instructions, ...input],
  };
}

function readItem(item: JsonObject, path: string): Message {
  switch (item.type ?? (item.role && 'message')) {
    case 'message':
      return { role: textOf(item.role), blocks: contentBlocks(`${path}.content`, item.content) };
    case 'function_call': {
      const call = { callId: textOf(item.call_id), name: textOf(item.name), text: textOf(item.arguments) };
      return { role: 'assistant', blocks: [{ kind: 'call', path, ...call }] };
    }
    case 'function_call_output':
      return { role: 'tool', blocks: resultBlocks(`${path}.output`, item.call_id, item.output) };
    case 'reasoning': {
      const sealed = !listOf(item.content).length;
      return { role: 'assistant', blocks: [{ kind: 'reasoning', path, text: reasoningText(item), sealed }] };
    }
    default:
      return { role: 'assistant', blocks: [opaqueBlock(path, item)] };
  }
}

export function reasoningText(item: JsonObject): string {
  const pieces = listOf(item.content).length ? listOf(item.content) : listOf(item.summary);
  return pieces.map((piece) => textOf(objectOf(piece).text)).join('\n\n');
}

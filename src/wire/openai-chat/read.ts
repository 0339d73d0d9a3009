import { listOf, objectOf, textOf, type JsonObject } from '../json';
import { contentBlocks, resultBlocks, toolEntry, type Block, type Message, type Reading } from '../reading';

export function readChat(body: JsonObject): Reading {
  return {
    tools: listOf(body.tools).map((tool, index) =>
      toolEntry(`tools[${index}]`, tool, objectOf(objectOf(tool).function)),
    ),
    messages: listOf(body.messages).map((message, index) => readMessage(objectOf(message), `messages[${index}]`)),
  };
}

function readMessage(message: JsonObject, path: string): Message {
  const role = textOf(message.role);
  if (role === 'tool') return { role, blocks: resultBlocks(`${path}.content`, message.tool_call_id, message.content) };
  const calls = listOf(message.tool_calls).map((call, index): Block => {
    const { id, function: called } = objectOf(call);
    const { name, arguments: text } = objectOf(called);
    return {
      kind: 'call',
      path: `${path}.tool_calls[${index}]`,
      callId: textOf(id),
      name: textOf(name),
      text: textOf(text),
    };
  });
  return {
    role,
    blocks: [...reasoningBlocks(message, path), ...contentBlocks(`${path}.content`, message.content), ...calls],
  };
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

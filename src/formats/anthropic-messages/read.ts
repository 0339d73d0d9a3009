import { countOf, listOf, objectOf, textOf, type JsonObject } from '../json';
import {
  cacheMinutesOf,
  contentBlocks,
  misshapenFields,
  responseFormatOf,
  resultBlocks,
  toolChoiceOf,
  toolEntries,
  unseenFields,
  type BlockReader,
  type Reading,
} from '../reading';

export function readMessages(body: JsonObject): Reading {
  const system = body.system ? [{ path: 'system', role: 'system', blocks: contentBlocks('system', body.system) }] : [];
  const messages = listOf(body.messages)
    .map(objectOf)
    .map(({ role, content }, index) => ({
      path: `messages[${index}]`,
      role: textOf(role),
      blocks: contentBlocks(`messages[${index}].content`, content, readBlock),
    }));
  const budget = objectOf(objectOf(body.output_config).task_budget);
  return {
    tools: toolEntries('tools', body.tools),
    messages: [...system, ...messages],
    unseen: [...unseenFields(body, ['mcp_servers', 'container']), ...misshapenFields(body, ['tools'])],
    toolChoice: toolChoiceOf(body.tool_choice),
    responseFormat:
      responseFormatOf('output_config.format', objectOf(body.output_config).format) ??
      responseFormatOf('output_format', body.output_format),
    thinking: textOf(objectOf(body.thinking).type),
    taskBudget: countOf(budget.remaining ?? budget.total),
    serverClearsResults: listOf(objectOf(body.context_management).edits).some((edit) =>
      textOf(objectOf(edit).type).startsWith('clear_tool_uses'),
    ),
    streams: body.stream === true,
    outputLimit: countOf(body.max_tokens),
    cacheMinutes: cacheMinutesOf(body.cache_control),
  };
}

const readBlock: BlockReader = (path, block) => {
  switch (block.type) {
    case 'tool_use':
      return [
        {
          kind: 'call',
          path,
          callId: textOf(block.id),
          name: textOf(block.name),
          text: JSON.stringify(block.input ?? {}),
        },
      ];
    case 'tool_result':
      return resultBlocks(`${path}.content`, block.tool_use_id, block.content, readBlock).map((each) =>
        each.kind === 'result' && block.is_error === true ? { ...each, isError: true } : each,
      );
    case 'tool_reference':
    case 'tool_addition':
      return [{ kind: 'reference', path, text: textOf(block.tool_name ?? objectOf(block.tool).name) }];
    case 'thinking':
    case 'redacted_thinking':
      // The text may be a summary. The signature holds the whole, and the whole is what is billed.
      return [{ kind: 'reasoning', path, text: textOf(block.thinking), sealed: true }];
    default:
      return undefined;
  }
};

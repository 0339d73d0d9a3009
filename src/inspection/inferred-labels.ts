import { callLabel } from '../prompt/conversation';
import { excerpt, type PartInfo } from '../prompt/part';
import type { Item, Reading } from '../wire/reading';

/** Names the pieces that no label speaks for, as in anyone else's request, from their kind and role alone. */
export function labeller({ messages }: Reading): (item: Item, role: string | undefined) => PartInfo {
  const question = new Set<Item>(
    messages.findLast(({ role, blocks }) => role === 'user' && blocks.some(({ kind }) => kind === 'text'))?.blocks,
  );
  const calls = new Map<string, string>();

  function describe(item: Item, role = ''): Omit<PartInfo, 'id'> {
    const author = role === 'assistant' ? 'model' : role === 'user' || role === 'tool' ? role : 'application';
    const history = role === 'user' ? 'documents' : role === 'tool' ? 'toolResults' : 'conversation';
    switch (item.kind) {
      case 'tool':
        return {
          layer: 'tools',
          label: item.name,
          author: serverOf(item.name) ?? author,
          ...(item.type !== 'function' && { notes: [item.type] }),
        };
      case 'format':
        return { layer: 'system', label: `Response format ${item.name}`.trim(), author };
      case 'call': {
        const label = callLabel({ name: item.name, arguments: item.text });
        calls.set(item.callId, label);
        return { layer: 'conversation', label, author };
      }
      case 'result':
        return { layer: 'toolResults', label: calls.get(item.callId) ?? 'Tool result', author: 'tool' };
      case 'reference':
        return { layer: 'toolResults', label: `Loads ${item.text}`, author: 'tool' };
      case 'reasoning':
        return { layer: 'conversation', label: 'Reasoning', author };
      case 'image':
        return { layer: history, label: 'Image', author };
      case 'opaque':
        return { layer: history, label: item.type === 'unknown' ? item.path : excerpt(item.type, 80), author };
      case 'text': {
        const layer =
          role === 'system' || role === 'developer' ? 'system' : question.has(item) ? 'message' : 'conversation';
        return { layer, label: excerpt(item.text) || '(empty)', author };
      }
    }
  }
  return (item, role) => ({ id: item.path, ...describe(item, role) });
}

const serverOf = (tool: string) => /^mcp__(.+?)__/.exec(tool)?.[1]?.replace(/^/, 'MCP server ');

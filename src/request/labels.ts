import { callLabel } from '../chat/prompt/conversation';
import type { Item, Reading } from '../formats/reading';
import { excerpt, type PartInfo } from './part';
import type { Label } from './request';
import { sectionsOf, type Section } from './sections';

function sectionsIn(item: Item, role: string | undefined): readonly Section[] {
  if (item.kind === 'result') return sectionsOf.result(item.text);
  const within = role === 'system' || role === 'developer' ? 'system' : role === 'user' ? role : undefined;
  return item.kind === 'text' && within ? sectionsOf[within](item.text) : [{ range: [0, item.text.length] }];
}

/** Names the pieces that no label speaks for, as in anyone else's request. Call it on them in their order. */
export function labeller({ messages }: Reading): (item: Item, role: string | undefined) => Label[] {
  let question: Set<Item> | undefined;
  const hasOwnWords = (block: Item) => block.kind === 'text' && sectionsIn(block, 'user').some(({ layer }) => !layer);
  const isQuestion = (item: Item) =>
    (question ??= new Set<Item>(
      messages.findLast(({ role, blocks }) => role === 'user' && blocks.some(hasOwnWords))?.blocks,
    )).has(item);
  const calls = new Map<string, string>();

  function describe(item: Item, role = ''): Omit<PartInfo, 'key'> {
    const author = role === 'assistant' ? 'model' : role === 'user' || role === 'tool' ? role : 'application';
    const history = role === 'user' ? 'documents' : role === 'tool' ? 'toolResults' : 'conversation';
    switch (item.kind) {
      case 'tool': {
        const server = /^mcp__(.+?)__/.exec(item.name)?.[1];
        return {
          layer: 'tools',
          label: item.name,
          author: server ? `MCP server ${server}` : author,
          server,
          ...(item.type !== 'function' && { notes: [item.type] }),
        };
      }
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
          role === 'system' || role === 'developer' ? 'system' : isQuestion(item) ? 'message' : 'conversation';
        return { layer, label: excerpt(item.text.replace(/^\s*<\/\w+>/, '')) || '(empty)', author };
      }
    }
  }
  return (item, role) => {
    const sections = sectionsIn(item, role);
    // Clients turn a list of one block into a string between rounds.
    const base = item.path.replace(/content\[0\]\.text$/, 'content');
    return sections.map(({ range, layer, label }, index): Label => {
      const whole = describe(sections.length > 1 ? { ...item, text: item.text.slice(...range) } : item, role);
      const inferred = layer && {
        layer,
        label: label ?? whole.label,
        author: layer === 'instructions' ? 'your team' : 'application',
        notes: ['inferred'],
      };
      return {
        key: index ? `${base}#${index}` : base,
        ...whole,
        ...inferred,
        place: { path: item.path, ...(sections.length > 1 && { range }) },
      };
    });
  };
}

export interface Labelled {
  readonly item: Item;
  readonly role?: string;
  readonly label: Label;
  readonly text: string;
}

/** Every part of someone else's request. */
export function labelledParts(reading: Reading): Labelled[] {
  const labelsOf = labeller(reading);
  return [
    ...reading.tools.map((item) => ({ item, role: undefined })),
    ...reading.messages.flatMap(({ role, blocks }) => blocks.map((item) => ({ item, role }))),
  ].flatMap(({ item, role }) =>
    labelsOf(item, role).map((label) => ({ item, role, label, text: item.text.slice(...(label.place?.range ?? [])) })),
  );
}

/** Says whose each piece of another program's request is, and gives it its key. */
import type { Item, Reading } from '../formats/reading';
import type { LayerId } from '../shared/layers';
import { groupBy } from '../shared/lists';
import { carriedKeys, type Keyed } from './keys';
import { callLabel, excerpt, serverOfTool, toolKey, type PartInfo } from './part';
import { itemsOf, readBody, type PlacedItem } from './read';
import { markOf, type Label, type Request } from './request';
import type { Section, SectionInfo, Splitter } from './sections';

/** A result is labelled as its call is, and with this when the request lacks that call. */
export const unpairedResultLabel = 'Tool result';

function sectionsIn(item: Item, role: string | undefined, splitter: Splitter | undefined): readonly Section[] {
  if (splitter && item.kind === 'result') return splitter.result(item.text);
  if (splitter && item.kind === 'text' && role === 'user') return splitter.user(item.text);
  if (splitter && item.kind === 'text' && (role === 'system' || role === 'developer'))
    return splitter.system(item.text);
  return [{ range: [0, item.text.length] }];
}

function authorOf({ layer, server }: SectionInfo): string {
  if (server) return `MCP server ${server}`;
  return layer === 'instructions' ? 'your team' : 'application';
}

/** Labels items by their roles and sections, with keys that name only their place. Call it on them in their order. */
export function labeller(
  { messages }: Reading,
  splitter?: Splitter,
): (item: Item, role: string | undefined) => Label[] {
  let question: Set<Item> | undefined;
  const hasOwnWords = (block: Item) =>
    block.kind === 'text' && sectionsIn(block, 'user', splitter).some(({ info }) => !info);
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
        const server = serverOfTool(item.name) ?? serverOfTool(`${item.namespace}__`);
        return {
          layer: 'tools',
          label: item.name,
          author: server ? `MCP server ${server}` : author,
          server,
          named: { kind: 'tool', name: item.name },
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
        return { layer: 'toolResults', label: calls.get(item.callId) ?? unpairedResultLabel, author: 'tool' };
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
    const sections = sectionsIn(item, role, splitter);
    return sections.map(({ range, info }, index): Label => {
      const whole = describe(sections.length > 1 ? { ...item, text: item.text.slice(...range) } : item, role);
      const inferred = info && {
        ...info,
        label: info.label ?? whole.label,
        author: authorOf(info),
        notes: ['layer inferred'],
      };
      return {
        key: index ? `${item.path}#${index}` : item.path,
        ...whole,
        ...inferred,
        place: { path: item.path, ...(sections.length > 1 && { range }) },
      };
    });
  };
}

/** A part of a request, with the item of the body that it lies in. */
export interface LabelledItem extends PlacedItem {
  readonly label: Label;
  readonly text: string;
}

/** Every part that a body holds. An item that none of `labels` speaks for is labelled by its role and sections. */
export function labelledItems(reading: Reading, labels: readonly Label[], splitter?: Splitter): LabelledItem[] {
  const labelsAt = groupBy(labels, ({ place }) => place?.path);
  const infer = labeller(reading, splitter);
  return itemsOf(reading).flatMap(({ item, message }) =>
    (labelsAt.get(item.path) ?? infer(item, message?.role)).map((label) => ({
      item,
      message,
      label,
      text: item.text.slice(...(label.place?.range ?? [])),
    })),
  );
}

const turnLayers: readonly LayerId[] = ['conversation', 'message', 'toolResults', 'documents'];

/** Whether it belongs to the conversation, and not to what a program puts before every conversation. */
const isOfTurn = ({ label, message }: LabelledItem): boolean =>
  message !== undefined && turnLayers.includes(label.layer);

function nameOf(part: LabelledItem): string | undefined {
  const { item, label, message } = part;
  if (item.kind === 'tool') return item.name;
  if (label.layer === 'instructions') return label.label;
  if (item.kind === 'call' || item.kind === 'result') return item.callId;
  return message ? undefined : item.path;
}

function matchable(part: LabelledItem, key: string): Keyed {
  const { item, message, text } = part;
  return { key, text, name: nameOf(part), kind: `${item.kind} ${message?.role} ${isOfTurn(part)}` };
}

/** It follows from the part alone, so the same tool, call or text gets the same key in any request. */
function proposedKey(part: LabelledItem): string {
  const { item, label, text } = part;
  const name = nameOf(part);
  if (item.kind === 'tool') return toolKey(item.name);
  const kind = label.layer === 'instructions' ? label.layer : item.kind;
  // A name may be long, or hold what should not be stored.
  return `${kind}/${markOf(name ?? text).slice(0, 12)}`;
}

export interface Labelling {
  readonly labels: readonly Label[];
  /** The mark of each text and result, by its key. */
  readonly marks: ReadonlyMap<string, string>;
}

const hasMark = ({ item }: LabelledItem) => item.kind === 'text' || item.kind === 'result';

/**
 * A label for every part of a request. A part that `previous` had too keeps the key that it had there. Where `previous`
 * is a copy with the user's changes, `originalMarks` are those of its texts as they came, and decide first.
 */
export function labelling(
  request: Request,
  previous: Request | undefined,
  splitter: Splitter,
  originalMarks: Labelling['marks'] = new Map(),
): Labelling {
  const { reading } = readBody(request);
  const parts = labelledItems(reading, request.labels, splitter);
  const earlier = previous ? labelledItems(readBody(previous).reading, previous.labels, splitter) : [];
  // Where the server holds the earlier turns, those in the body are all new.
  const isOpenToMatch = (part: LabelledItem) => !reading.storedTurns || !isOfTurn(part);
  const keys = keysByMark(parts.filter(isOpenToMatch), originalMarks);
  const taken = new Set(keys.values());
  const others = parts.filter((part) => !keys.has(part));
  const leftOut = request.labels.filter(({ place }) => !place);
  const carried = carriedKeys(
    earlier
      .filter((part) => isOpenToMatch(part) && !taken.has(part.label.key))
      .map((part) => matchable(part, part.label.key)),
    others.map((part) => matchable(part, proposedKey(part))),
    [...earlier.map(({ label }) => label.key), ...leftOut.map(({ key }) => key), ...taken],
  );
  others.forEach((part, index) => keys.set(part, carried[index] ?? part.label.key));
  const keyOf = (part: LabelledItem) => keys.get(part) ?? part.label.key;
  return {
    labels: [...parts.map((part) => ({ ...part.label, key: keyOf(part) })), ...leftOut],
    marks: new Map(parts.filter(hasMark).map((part) => [keyOf(part), markOf(part.text)])),
  };
}

/** Equal texts take the keys of their mark in order. */
function keysByMark(parts: readonly LabelledItem[], marks: Labelling['marks']): Map<LabelledItem, string> {
  const keysOf = groupBy([...marks.keys()].reverse(), (key) => marks.get(key));
  const keys = new Map<LabelledItem, string>();
  for (const part of parts.filter(hasMark)) {
    const key = keysOf.get(markOf(part.text))?.pop();
    if (key !== undefined) keys.set(part, key);
  }
  return keys;
}

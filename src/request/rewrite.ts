/**
 * Applies the user's switches and edits to someone else's request. The client resends its own history, and may move
 * things about, so a choice names a tool by its name and a text by its digest.
 */
import type { Node } from 'jsonc-parser';
import { readBody } from '../formats/formats';
import { nodeFinder } from '../formats/json';
import type { Item, Reading } from '../formats/reading';
import { markOf } from '../sources/conversation';
import type { Choice } from './choices';
import { edit, editableText } from './edit';
import { labelledParts, type Labelled } from './labels';
import { withNote, type Content, type Part } from './part';
import { digestOf, type Label, type Request } from './request';
import { removals, spliced, withinString, type Splice } from './splice';

export interface Rewritten {
  readonly request: Request;
  /** The parts that can be switched or edited. */
  readonly prompt: readonly Part[];
  /** What a choice must name for each of those, by the part's id. */
  readonly targets: ReadonlyMap<string, string>;
}

/** Providers refuse an empty text, and a call needs its result. */
const placeholder = '[The user left this out.]';

interface Chosen extends Labelled {
  readonly part?: Part;
}

function contentOf({ item, text }: Labelled, needed: ReadonlySet<string | undefined>): Content | undefined {
  if (item.kind === 'tool')
    return needed.has(item.name)
      ? undefined
      : { kind: 'tool', name: item.name, description: item.description, parameters: {} };
  return text && (item.kind === 'text' || item.kind === 'result') ? { kind: 'user', text } : undefined;
}

function chosenParts(reading: Reading, choices: readonly Choice[]): Chosen[] {
  const all = labelledParts(reading);
  const needed = new Set([
    reading.toolChoice?.name,
    ...all.flatMap(({ item }) => (item.kind === 'reference' ? item.text : [])),
  ]);
  const seen = new Map<string, number>();
  const parts = all.map((each): Part | undefined => {
    const {
      item,
      label: { place: _place, ...info },
      text,
    } = each;
    const content = contentOf(each, needed);
    const name = item.kind === 'tool' ? `tool/${item.name}` : `text/${markOf(text)}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return content && { ...info, key: `${name}/${seen.get(name)}`, content };
  });
  const chosen = new Map(
    edit(
      parts.filter((part) => part !== undefined),
      choices,
    ).map((part) => [part.key, part]),
  );
  return all.map((each, index) => ({ ...each, part: chosen.get(parts[index]?.key ?? '') }));
}

const textFor = ({ part, text }: Chosen) =>
  part?.leftOut ? placeholder : ((part && editableText(part.content)) ?? text);

export function rewrite(original: Request, choices: readonly Choice[]): Rewritten {
  const chosen = chosenParts(readBody(original).reading, choices);
  const prompt = chosen.flatMap(({ part, label }) => (part ? { ...part, key: label.key } : []));
  const targets = new Map(chosen.flatMap(({ part, label }) => (part ? [[label.key, part.key] as const] : [])));
  if (!prompt.some(({ leftOut, edited }) => leftOut ?? edited)) return { request: original, prompt, targets };

  const byItem = new Map<Item, Chosen[]>();
  for (const each of chosen) if (!byItem.get(each.item)?.push(each)) byItem.set(each.item, [each]);
  const body = spliced(original.body, splicesFor(original.body, byItem));
  const labels = labelsFor(byItem, readBody({ ...original, body }).reading);
  return { request: { ...original, body, digest: digestOf(body), labels }, prompt, targets };
}

function splicesFor(body: string, byItem: ReadonlyMap<Item, readonly Chosen[]>): Splice[] {
  const nodeAt = nodeFinder(body);
  const gone = new Set<Node>();
  const remove = (node: Node | undefined): void => {
    const member = node?.parent?.type === 'property' ? node.parent : node;
    if (!member) return;
    gone.add(member);
    const list = member.parent;
    if (list?.type !== 'array' || !list.children?.every((each) => gone.has(each))) return;
    // An empty list of tools is refused, as is a namespace or an item that has only that.
    const holder = list.parent?.parent;
    remove(holder?.parent ? holder : list);
  };
  const whole = (node: Node | undefined, text: string): Splice[] =>
    node ? [{ from: node.offset, to: node.offset + node.length, text: JSON.stringify(text.toWellFormed()) }] : [];

  const splices = [...byItem].flatMap(([item, own]): Splice[] => {
    const [first] = own;
    if (item.kind === 'tool') {
      if (first?.part?.leftOut) remove(nodeAt(item.path));
      else if (first?.part?.edited)
        return whole(nodeAt(`${item.path}.description`) ?? nodeAt(`${item.path}.function.description`), textFor(first));
      return [];
    }
    const changes = own.flatMap((each) => {
      const [from = 0, to = item.text.length] = each.label.place?.range ?? [];
      return textFor(each) === each.text ? [] : { from, to, text: textFor(each) };
    });
    const node = changes.length ? nodeAt(item.path) : undefined;
    if (!node) return [];
    // A result may be a list of texts, which is shown as one.
    const [text, ...others] =
      node.type === 'string'
        ? [node]
        : (node.children ?? []).flatMap((_, index) => nodeAt(`${item.path}[${index}].text`) ?? []);
    for (const other of others) remove(other.parent?.parent);
    return text && !others.length ? withinString(body, text, changes) : whole(text, spliced(item.text, changes));
  });
  const tools = [...byItem.values()].flat().filter(({ item }) => item.kind === 'tool');
  if (tools.length && tools.every(({ part }) => part?.leftOut))
    for (const field of ['tool_choice', 'parallel_tool_calls']) remove(nodeAt(field));
  // A request must have one tool that is not deferred.
  const staying = tools.filter(({ part }) => !part?.leftOut).map(({ item }) => item);
  if (
    staying[0] &&
    staying.length < tools.length &&
    staying.every((item) => item.kind === 'tool' && item.type === 'deferred')
  )
    remove(nodeAt(`${staying[0].path}.defer_loading`));
  return [...removals(gone), ...splices];
}

/** No block is ever removed, so those of the new body are the old ones in the same order. */
function labelsFor(byItem: ReadonlyMap<Item, readonly Chosen[]>, { tools, messages }: Reading): Label[] {
  const items = [...tools, ...messages.flatMap(({ blocks }) => blocks)];
  let next = 0;
  return [...byItem].flatMap(([{ kind }, own]): Label[] => {
    const path = kind === 'tool' && own[0]?.part?.leftOut ? undefined : items[next++]?.path;
    let shift = 0;
    return own.map((each) => {
      const { label, part } = each;
      const { edited, leftOut, label: name } = part ?? label;
      if (!path) return { ...label, place: undefined, leftOut };
      const [from, to] = label.place?.range ?? [];
      const range: [number, number] | undefined =
        from === undefined || to === undefined
          ? undefined
          : [from + shift, to + (shift += textFor(each).length - each.text.length)];
      const placed = { ...label, label: name, edited, place: { path, range } };
      return leftOut ? withNote({ ...placed, label: 'Left out', placeholder: true }, 'a placeholder is sent') : placed;
    });
  });
}

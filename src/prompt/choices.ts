import * as z from 'zod';
import { withNote, type Content, type Part } from './part';

/** `target` is the id of a part or of a layer. An edit without text restores the original. */
export const choiceSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('switch'), target: z.string(), on: z.boolean() }),
  z.object({ kind: z.literal('edit'), target: z.string(), text: z.string().optional() }),
]);
export type Choice = z.infer<typeof choiceSchema>;

export const layerTarget = (layer: string): string => `layer:${layer}`;

/** The text that an edit replaces, for the kinds of part that can be edited. */
export function editableText(content: Content): string | undefined {
  if (content.kind === 'tool') return content.description;
  return content.kind !== 'reasoning' && 'text' in content ? content.text : undefined;
}

export function applyChoices(parts: readonly Part[], choices: readonly Choice[]): Part[] {
  const switches = new Map<string, { on: boolean; order: number }>();
  const edits = new Map<string, string | undefined>();
  choices.forEach((choice, order) => {
    if (choice.kind === 'switch') switches.set(choice.target, { on: choice.on, order });
    else edits.set(choice.target, choice.text);
  });

  // Of a part's own switch, its layer's, and those of the call or result that it is paired with, the latest decides.
  const byId = new Map(parts.map((part) => [part.id, part]));
  const chosen = parts.map((part) => {
    if (part.leftOut) return part;
    const needed = byId.get(part.needs ?? '');
    const [latest] = (needed?.needs === part.id ? [part, needed] : [part])
      .flatMap((each) => [each.id, layerTarget(each.layer)].map((target) => ({ each, ...switches.get(target) })))
      .sort((a, b) => (b.order ?? -1) - (a.order ?? -1));
    const edited = edit(part, edits.get(part.id));
    if (latest?.on !== false) return edited;
    const partner = part.content.kind === 'call' ? 'result' : 'call';
    return {
      ...edited,
      switchedOff: true,
      leftOut: latest.each === part ? 'switched off' : `its ${partner} is switched off`,
    };
  });
  return withoutStrandedReasoning(chosen);
}

function edit(part: Part, text: string | undefined): Part {
  const { content } = part;
  if (text === undefined || editableText(content) === undefined) return part;
  const edited = {
    ...part,
    content: content.kind === 'tool' ? { ...content, description: text } : { ...content, text },
  };
  return withNote(edited, 'edited');
}

function withoutStrandedReasoning(parts: readonly Part[]): Part[] {
  const sent = new Set<string>();
  const checked = parts.toReversed().map((part) => {
    if (part.leftOut) return part;
    if (part.content.kind === 'reasoning' && !sent.has(part.needs ?? '')) {
      return { ...part, leftOut: 'what followed it is not sent' };
    }
    sent.add(part.id);
    return part;
  });
  return checked.reverse();
}

import * as z from 'zod';
import type { LayerId } from '../layers';
import { excerpt, plainText, snapshotSchema, ways, withNote, type Content, type Part, type Prompt } from './part';

const compactionSchema = z.object({
  kind: z.literal('compact'),
  id: z.string(),
  way: z.enum(ways),
  /** The last turn that it touches. A summary holds only on a branch that has this turn. */
  anchor: z.string(),
  /** The last turn of the chat when it was made, which is where its mark stands. */
  after: z.string(),
  /** The ids of the parts that go, and of the tool results that give way to a placeholder. */
  removed: z.array(z.string()),
  cleared: z.array(z.string()),
  summary: z.string().optional(),
  /** Sentences that the user restored from what goes. */
  kept: z.array(z.string()),
  /** For `retrieve`: the room for exchanges that come back, and those that do for the question then open. */
  recall: z
    .object({ tokens: z.int(), question: z.string(), digest: z.number(), found: z.array(snapshotSchema) })
    .optional(),
  automatic: z.boolean().optional(),
  /** What a summary that nobody reviewed has and its original lacks. */
  invented: z.array(z.string()).optional(),
  tokens: z.object({ before: z.int(), after: z.int() }).optional(),
});
export type Compaction = z.infer<typeof compactionSchema>;

/**
 * `target` is the id of a part, a set or a layer, and for a pin of a part or a turn. A switch with `parts` acts on those
 * alone. An edit without text restores the original.
 */
export const choiceSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('switch'), target: z.string(), on: z.boolean(), parts: z.array(z.string()).optional() }),
  z.object({ kind: z.literal('edit'), target: z.string(), text: z.string().optional() }),
  z.object({ kind: z.literal('pin'), target: z.string(), on: z.boolean() }),
  z.object({ kind: z.literal('redact'), fingerprint: z.string() }),
  z.object({ kind: z.literal('dismiss'), finding: z.string(), on: z.boolean() }),
  compactionSchema,
]);
export type Choice = z.infer<typeof choiceSchema>;

const layerTarget = (layer: LayerId) => `layer:${layer}`;
const growingLayers: readonly LayerId[] = ['memory', 'documents', 'conversation', 'toolResults', 'message'];

/** The switch of a layer that grows means the parts that it has now: later results must still reach the model. */
export function boundToParts(choice: Choice, prompt: Prompt): Choice {
  if (choice.kind !== 'switch') return choice;
  const layer = growingLayers.find((each) => layerTarget(each) === choice.target);
  if (!layer) return choice;
  return {
    ...choice,
    parts: prompt.filter((part) => part.layer === layer && !(part.spare && part.leftOut)).map(({ id }) => id),
  };
}

const targetsOf = ({ parts, target }: Extract<Choice, { kind: 'switch' }>): string[] => parts ?? [target];

/** The text that an edit replaces, for the kinds of part that can be edited. */
export function editableText(content: Content): string | undefined {
  if (content.kind === 'tool') return content.description;
  return content.kind !== 'reasoning' && 'text' in content ? content.text : undefined;
}

export function applyChoices(parts: readonly Part[], choices: readonly Choice[]): Part[] {
  const switches = new Map<string, { on: boolean; order: number }>();
  const edits = new Map<string, string | undefined>();
  choices.forEach((choice, order) => {
    if (choice.kind === 'edit') edits.set(choice.target, choice.text);
    else if (choice.kind === 'switch')
      for (const target of targetsOf(choice)) switches.set(target, { on: choice.on, order });
  });

  // Of a part's own switch, its layer's, and those of the call or result that it is paired with, the latest decides.
  const byId = new Map(parts.map((part) => [part.id, part]));
  const chosen = parts.map((given) => {
    if (given.leftOut && !given.spare) return given;
    const needed = byId.get(given.needs ?? '');
    const thrown = (needed ? [given, needed] : [given])
      .flatMap((each) =>
        [each.id, each.group?.id, layerTarget(each.layer)].map((target) => ({
          each,
          target,
          ...switches.get(target ?? ''),
        })),
      )
      .sort((a, b) => (b.order ?? -1) - (a.order ?? -1));
    // Switching on its whole layer does not take a spare part in.
    if (given.spare && !thrown.find(({ target }) => target !== layerTarget(given.layer))?.on) return given;
    const part = given.spare ? withNote({ ...given, leftOut: undefined, switchedOff: undefined }, 'taken in') : given;
    const [latest] = thrown;
    const edited = edit(part, edits.get(part.id));
    if (latest?.on !== false) return edited;
    const partner = part.layer === 'examples' ? 'other half' : part.content.kind === 'call' ? 'result' : 'call';
    return {
      ...edited,
      switchedOff: true,
      leftOut: latest.each === given ? 'switched off' : `its ${partner} is switched off`,
    };
  });
  return chosen;
}

function edit(part: Part, text: string | undefined): Part {
  const { content } = part;
  if (text === undefined || editableText(content) === undefined) return part;
  const edited = {
    ...part,
    label: part.label === excerpt(plainText(content)) ? excerpt(text) || '(empty)' : part.label,
    content: content.kind === 'tool' ? { ...content, description: text } : { ...content, text },
  };
  // Providers refuse an empty text, though not an empty description or result.
  const empty = !text.trim() && content.kind !== 'tool' && content.kind !== 'result';
  return withNote(empty ? { ...edited, leftOut: 'it is empty' } : edited, 'edited');
}

export function withoutStrandedReasoning(parts: readonly Part[]): Part[] {
  const sent = new Set<string | undefined>();
  const checked = parts.toReversed().map((part) => {
    if (part.leftOut) return part;
    if (part.content.kind === 'reasoning' && !sent.has(part.turn)) {
      return { ...part, leftOut: 'what followed it is not sent' };
    }
    sent.add(part.turn);
    return part;
  });
  return checked.reverse();
}

/** The switches on tools, which a new chat inherits: the last one of each target, in order. */
export function toolSwitches(choices: readonly Choice[]): Choice[] {
  const onTools = choices.flatMap((choice) =>
    choice.kind === 'switch'
      ? targetsOf(choice)
          .filter((target) => target.startsWith('tool/') || target === layerTarget('tools'))
          .map((target) => ({ kind: choice.kind, target, on: choice.on }))
      : [],
  );
  const last = new Map(onTools.map((choice) => [choice.target, choice]));
  return onTools.filter((choice) => last.get(choice.target) === choice);
}

/** Where a switch that belongs to no part stands, if it has been thrown. */
export function switchOf(choices: Iterable<Choice>, target: string): boolean | undefined {
  return [...choices].filter((choice) => choice.kind === 'switch').findLast((choice) => choice.target === target)?.on;
}

/** The texts in a choice that the user or a model wrote, and that may hold a secret. */
export function textsOf(choice: Choice): string[] {
  if (choice.kind === 'compact') return [choice.summary ?? '', ...choice.kept];
  return choice.kind === 'edit' ? [choice.text ?? ''] : [];
}

export const redactedPrints = (choices: Iterable<Choice>): Set<string> =>
  new Set([...choices].flatMap((choice) => (choice.kind === 'redact' ? choice.fingerprint : [])));

/** The keys of the findings that the user has dismissed or overridden. */
export function dismissedKeys(choices: Iterable<Choice>): Set<string> {
  const keys = new Set<string>();
  for (const choice of choices) if (choice.kind === 'dismiss') keys[choice.on ? 'add' : 'delete'](choice.finding);
  return keys;
}

import * as z from 'zod';
import { layerTarget, type LayerId } from '../shared/layers';
import { compactionMethods, snapshotSchema, toolKey, trimSchema, type Prompt } from './part';
import { fingerprint } from './redact';

const compactionSchema = z.object({
  kind: z.literal('compact'),
  id: z.string(),
  /** The method, under the name that stored chats have for it. */
  way: z.enum(compactionMethods),
  /** The last turn that it touches. A summary holds only on a branch that has this turn. */
  anchor: z.string(),
  /** The last turn of the chat when it was made, which is where its mark stands. */
  after: z.string(),
  /** The keys of the parts that go, and of the tool results that give way to a placeholder. */
  removed: z.array(z.string()),
  cleared: z.array(z.string()),
  /** For each note and passage that goes, the id of its question. A later question may list the same key. */
  questions: z.record(z.string(), z.string()).optional(),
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
 * `target` is the key of a part, a set or a layer, and for a pin of a part or a turn. A switch with `parts` acts on those
 * alone. An edit without text restores the original. `thisCopyOnly` marks a choice that is right only because the
 * request has another copy of the text, and so must not follow that text anywhere.
 */
export const choiceSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('switch'),
    target: z.string(),
    on: z.boolean(),
    parts: z.array(z.string()).optional(),
    thisCopyOnly: z.boolean().optional(),
  }),
  z.object({
    kind: z.literal('edit'),
    target: z.string(),
    text: z.string().optional(),
    trimmed: trimSchema.optional(),
    thisCopyOnly: z.boolean().optional(),
  }),
  z.object({ kind: z.literal('pin'), target: z.string(), on: z.boolean() }),
  z.object({ kind: z.literal('redact'), fingerprint: z.string() }),
  z.object({ kind: z.literal('dismiss'), finding: z.string(), on: z.boolean() }),
  compactionSchema,
]);
export type Choice = z.infer<typeof choiceSchema>;
export type Edit = Extract<Choice, { kind: 'edit' }>;

const growingLayers: readonly LayerId[] = ['memory', 'documents', 'conversation', 'toolResults', 'message'];

/** The switch of a layer that grows means the parts that it has now: later results must still reach the model. */
export function boundToParts(choice: Choice, prompt: Prompt): Choice {
  if (choice.kind !== 'switch') return choice;
  const layer = growingLayers.find((each) => layerTarget(each) === choice.target);
  if (!layer) return choice;
  return {
    ...choice,
    parts: prompt.filter((part) => part.layer === layer && part.leftOut?.kind !== 'spare').map(({ key }) => key),
  };
}

export const targetsOf = ({ parts, target }: Extract<Choice, { kind: 'switch' }>): string[] => parts ?? [target];

/** The switches on tools, which a new chat inherits: the last one of each target, in order. */
export function toolSwitches(choices: readonly Choice[]): Choice[] {
  const onTools = choices.flatMap((choice) =>
    choice.kind === 'switch'
      ? targetsOf(choice)
          .filter((target) => target.startsWith(toolKey('')) || target === layerTarget('tools'))
          .map((target) => ({ kind: choice.kind, target, on: choice.on }))
      : [],
  );
  const last = new Map(onTools.map((choice) => [choice.target, choice]));
  return onTools.filter((choice) => last.get(choice.target) === choice);
}

/** Where a switch stands, if it has been thrown. */
export function switchOf(choices: Iterable<Choice>, target: string): boolean | undefined {
  return [...choices]
    .filter((choice) => choice.kind === 'switch')
    .findLast((choice) => targetsOf(choice).includes(target))?.on;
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
  for (const choice of choices) {
    if (choice.kind !== 'dismiss') continue;
    if (choice.on) keys.add(choice.finding);
    else keys.delete(choice.finding);
  }
  return keys;
}

/** Those of some secrets that the user has chosen to redact. A choice names its secret only by a fingerprint. */
export function chosenForRedaction(secrets: readonly string[], choices: Iterable<Choice>): string[] {
  const prints = redactedPrints(choices);
  return secrets.filter((secret) => prints.has(fingerprint(secret)));
}

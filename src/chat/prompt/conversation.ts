import * as z from 'zod';
import { argumentsOf, type Call, type Output } from '../../formats/content';
import {
  because,
  excerpt,
  linesSchema,
  partOf,
  plainText,
  withNote,
  type Part,
  type Snapshot,
} from '../../request/part';

export interface UserTurn {
  readonly kind: 'user';
  readonly id: string;
  readonly text: string;
  readonly documents: readonly Snapshot[];
  /** What was chosen for it: earlier exchanges, notes, passages, and a saved prompt's text, which takes the place of its own. */
  readonly found?: readonly Snapshot[];
  /** Added at a hold, to steer a question that is already being answered. */
  readonly note?: boolean;
}

/** Enough to undo a write. A file that was created has no `removed`. `digest` is of its text afterwards. */
const fileChangeSchema = z.object({
  file: z.string(),
  digest: z.string(),
  offset: z.int(),
  removed: z.string().optional(),
  inserted: z.int(),
});
export type FileChange = z.infer<typeof fileChangeSchema>;

export const toolResultSchema = z.object({
  text: z.string(),
  failed: z.boolean(),
  /** Set when the tool did not run: the user typed the result, denied the call or stopped the chat, or a rule blocked it. */
  by: z.enum(['user', 'denial', 'stop', 'rule']).optional(),
  /** The file that the model now knows, and the digest of its text. */
  saw: z.object({ file: z.string(), digest: z.string() }).optional(),
  /** The passages that a search returned. */
  quoted: z.array(z.object({ file: z.string(), lines: linesSchema })).optional(),
  change: fileChangeSchema.optional(),
  /** The rules that fired, each with what it added to the text. */
  rules: z.array(z.object({ rule: z.string(), text: z.string() })).optional(),
  /** For a result typed in a tool's place: the calls that it stands for in this chat's rules, and in no other's. */
  rehearsed: z.record(z.string(), z.number()).optional(),
  /** The gateway whose tools are offered from now on. */
  unlocks: z.string().optional(),
});
export type ToolResult = z.infer<typeof toolResultSchema>;

export const resultMarks = { user: 'typed by you', denial: 'denied', stop: 'stopped', rule: 'blocked by a rule' };

export interface ModelTurn {
  readonly kind: 'model';
  readonly id: string;
  readonly round: number;
  /** The URL and model that answered. Only they can take the reply's native fields back. */
  readonly origin: string;
  readonly outputs: readonly Output[];
  /** Set when the user wrote it in the model's place. */
  readonly byHand?: boolean;
  /** See `bindingOf`. */
  readonly binding?: string;
  /** What the reply was billed. */
  readonly billed?: { readonly output?: number; readonly reasoning?: number };
  /** Why none of the outputs goes back to the model. */
  readonly unusable?: string;
  /** By the index of the call among the outputs. */
  readonly results: ReadonlyMap<number, ToolResult>;
  /** The calls whose write the user has undone. */
  readonly reverted: ReadonlySet<number>;
}

export type Turn = UserTurn | ModelTurn;

export const isQuestion = (turn: Turn): boolean => turn.kind === 'user' && !turn.note;
export const originOf = (url: string, model: string): string => `${url} ${model}`;
export const messageKey = (turnId: string): string => `${turnId}/text`;
export const outputKey = (turnId: string, index: number): string => `${turnId}/${index}`;
export const resultKey = (turnId: string, index: number): string => `${turnId}/${index}/result`;

export function callLabel(call: Pick<Call, 'name' | 'arguments'>): string {
  const subject = Object.values(argumentsOf(call) ?? {}).find((value) => typeof value === 'string');
  return subject ? `${call.name} “${excerpt(subject, 48)}”` : call.name;
}

/** The latest question and its notes are the user's message. All earlier ones are conversation. */
export function conversationParts(turns: readonly Turn[], origin: string): Part[] {
  const question = turns.findLastIndex(isQuestion);
  // A note or passage that missed one question keeps its key when a later question finds it, and is listed there.
  const lastFoundIn = new Map(
    turns.flatMap((turn) => (turn.kind === 'user' ? (turn.found ?? []).map(({ key }) => [key, turn.id] as const) : [])),
  );
  let exchange = '';
  return turns.flatMap((turn, index) => {
    if (isQuestion(turn)) exchange = turn.id;
    const parts = turn.kind === 'user' ? userParts(turn, index >= question) : modelParts(turn, turn.origin === origin);
    const from = { step: turn.id, exchange };
    return parts
      .filter(({ key, leftOut }) => !leftOut || (lastFoundIn.get(key) ?? turn.id) === turn.id)
      .map((part) => ({ from, ...part }));
  });
}

/** What missed an earlier question is listed in that question's rounds, and would only crowd the later ones. */
export function withoutOldMisses(parts: readonly Part[], turns: readonly Turn[]): Part[] {
  const earlier = turns.slice(0, Math.max(0, turns.findLastIndex(isQuestion)));
  const missedIn = new Map(
    earlier.flatMap((turn) =>
      turn.kind === 'user'
        ? (turn.found ?? []).flatMap(({ key, leftOut }) => (leftOut ? [[key, turn.id] as const] : []))
        : [],
    ),
  );
  return parts.filter(({ key, leftOut, from }) => !leftOut || !missedIn.has(key) || missedIn.get(key) !== from?.step);
}

function userParts({ id, text, documents, found = [], note }: UserTurn, current: boolean): Part[] {
  const foundIn = (layer: string) => found.filter((each) => each.layer === layer);
  const parts = [...foundIn('conversation'), ...foundIn('memory'), ...documents, ...foundIn('documents')].map((each) =>
    partOf(each, 'user'),
  );
  if (!text.trim()) return parts;
  const [written = { key: messageKey(id), label: excerpt(text), author: 'you', text }] = foundIn('message');
  const message = partOf({ ...written, layer: current ? 'message' : 'conversation' }, 'user');
  return [...parts, note ? withNote(message, 'note') : message];
}

const missingResult: ToolResult = {
  text: 'This call was interrupted, and may or may not have run. Check its effect before you repeat it.',
  failed: true,
};

function modelParts(turn: ModelTurn, sameOrigin: boolean): Part[] {
  const notes = [`round ${turn.round}`];
  const unusable = turn.unusable === undefined ? undefined : because(turn.unusable);
  const said: Part[] = [];
  const results: Part[] = [];
  turn.outputs.forEach((output, index) => {
    const key = outputKey(turn.id, index);
    const content = sameOrigin ? output : { ...output, native: undefined };
    const part = {
      key,
      turn: turn.id,
      layer: 'conversation',
      author: turn.byHand ? 'you, as the model' : 'model',
      notes,
      content,
      leftOut: unusable,
    } as const;
    if (content.kind === 'text') {
      said.push({ label: excerpt(content.text), ...part });
    } else if (content.kind === 'call') {
      // Providers differ in the ids that they accept, so another model's are replaced.
      const callId = sameOrigin ? content.callId : `call_${turn.id}_${index}`;
      const keyOfResult = resultKey(turn.id, index);
      const label = callLabel(content);
      said.push(withValidCall({ label, needs: keyOfResult, ...part }, { ...content, callId }));
      if (unusable) return;
      const { text, failed, by, saw, quoted = [] } = turn.results.get(index) ?? missingResult;
      const author = by === 'user' ? 'you, as the tool' : turn.results.has(index) && !by ? 'tool' : 'extension';
      const undone = turn.reverted.has(index) ? '\n\nThe user has since undone this change.' : '';
      const result = { kind: 'result', callId, text: text + undone, failed } as const;
      results.push({
        key: keyOfResult,
        layer: 'toolResults',
        label,
        author,
        notes: by ? [...notes, resultMarks[by]] : notes,
        content: result,
        needs: key,
        files: saw ? [saw.file] : quoted.map(({ file }) => file),
      });
    } else {
      const refused = sameOrigin ? 'the provider does not take it back' : 'another model wrote it';
      const leftOut = unusable ?? (content.native ? undefined : because(refused));
      said.push(
        content.kind === 'other'
          ? { ...part, leftOut, label: content.type }
          : { ...part, leftOut, label: 'Reasoning', billedTokens: reasoningShare(turn) },
      );
    }
  });
  return [...said, ...results];
}

/** Where the bill does not say how much was reasoning, that is the output less the rest, at four characters a token. */
function reasoningShare({ billed, outputs }: ModelTurn): number | undefined {
  const visible = outputs.reduce(
    (length, output) => length + (output.kind === 'reasoning' ? 0 : plainText(output).length),
    0,
  );
  const tokens =
    billed?.reasoning ?? (billed?.output === undefined ? undefined : Math.max(0, billed.output - visible / 4));
  return tokens === undefined
    ? undefined
    : Math.round(tokens / outputs.filter(({ kind }) => kind === 'reasoning').length);
}

/** Servers refuse a history with a malformed name or arguments. The call's result quotes what the model really wrote. */
function withValidCall(part: Part, call: Call): Part {
  const name = call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
  const parses = argumentsOf(call) !== undefined;
  const valid = {
    ...part,
    content: { ...call, name, arguments: parses && call.arguments.trim() ? call.arguments : '{}' },
  };
  return parses && name === call.name ? valid : withNote(valid, 'malformed, and sent in a valid form');
}

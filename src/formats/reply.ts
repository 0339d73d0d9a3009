import * as z from 'zod';
import { outputSchema, type Output } from './content';

/** `input` includes the tokens read from the cache and written to it, and `output` the reasoning. */
const usageSchema = z.object({
  input: z.int(),
  output: z.int().optional(),
  cached: z.int().optional(),
  cacheWrite: z.int().optional(),
  /** Those of `cacheWrite` that are kept for an hour. */
  cacheWriteHour: z.int().optional(),
  reasoning: z.int().optional(),
  /** Where the provider ran a model several times for one request, the input of the first run: the request itself. */
  firstInput: z.int().optional(),
  /** Set when a log says that the call had another service than the standard one, such as `fast` or `flex`. */
  tier: z.string().optional(),
});
export type Usage = z.infer<typeof usageSchema>;

/** A provider's failure is a reply too: it has the stop reason `failed`, an error, and whatever had arrived. */
export const replySchema = z.object({
  /** The provider's id for it, where a later request can name it in place of the turns so far. */
  id: z.string().optional(),
  outputs: z.array(outputSchema),
  stop: z.enum(['end', 'toolCalls', 'length', 'filtered', 'stopped', 'failed']),
  error: z.string().optional(),
  /** Set when the error can be mended in Set Up Model. */
  needsSetUp: z.boolean().optional(),
  /** Set when the prompt was refused for its length, with the figures that the provider gave. */
  tooLong: z.object({ limit: z.int().optional(), tokens: z.int().optional() }).optional(),
  usage: usageSchema.optional(),
  /** How many thinking blocks the provider says that it dropped from the request. */
  dropped: z.int().optional(),
  /** Why each attempt before the last one failed. */
  retries: z.array(z.string()),
  milliseconds: z.number(),
});
export type Reply = z.infer<typeof replySchema>;

/** What a stream has said so far. It has no `stop` until the server has marked its end. */
export interface Streamed {
  readonly id?: string;
  readonly outputs: Output[];
  readonly stop?: 'end' | 'length' | 'filtered';
  readonly usage?: Usage;
  readonly dropped?: number;
  /** An error object that came inside the stream. */
  readonly error?: unknown;
}

/** Adds a piece of text or of reasoning to the last output if that is of its kind, and otherwise starts a new one. */
export function appendText(outputs: Output[], kind: 'text' | 'reasoning', text: string): void {
  if (!text) return;
  const last = outputs.at(-1);
  if (last?.kind === kind) outputs[outputs.length - 1] = { ...last, text: last.text + text };
  else outputs.push({ kind, text });
}

export interface StreamReader {
  take(event: unknown): void;
  read(): Streamed;
}

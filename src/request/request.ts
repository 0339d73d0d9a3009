import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { FormatId } from '../formats/model-settings';
import { partInfoSchema } from './part';

/** Where a part lies: a place in the body such as `input[3].content`, and a range if it shares that text. */
const placeSchema = z.object({ path: z.string(), range: z.tuple([z.int(), z.int()]).optional() });
export type Place = z.infer<typeof placeSchema>;

/** A part that is left out has a label too, with no place. */
export const labelSchema = partInfoSchema.extend({ place: placeSchema.optional() });
export type Label = z.infer<typeof labelSchema>;

/** Sealed: `body` is what is shown, logged and sent. The key is no part of it, and is added by the sender. */
export interface Request {
  readonly format: FormatId;
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
  /** SHA-256 of the body's UTF-8 bytes, in hex. */
  readonly digest: string;
  readonly labels: readonly Label[];
}

/** Ours or anyone else's. One that was read from text has no address and no labels, and may be in no known format. */
export interface AnyRequest extends Omit<Request, 'format'> {
  readonly format: FormatId | 'unknown';
  /** The model to count for, in place of the one that the body names. */
  readonly model?: string;
  /** Where it starts in the text that it was read from. */
  readonly line?: number;
}

export const digestOf = (body: string): string => createHash('sha256').update(body).digest('hex');

/** What an approval names: the same bytes bound for another address are another request. */
export const approvalOf = (request: Pick<Request, 'digest' | 'url'>): string => `${request.digest} ${request.url}`;

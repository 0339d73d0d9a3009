import * as z from 'zod';
import type { Output } from '../formats/content';
import type { Reply } from '../formats/reply';
import { newId } from '../rounds/log/entries';
import type { Live, Prepared } from './prepare';

/** What the user writes in the model's place. Arguments stay as typed, so that a malformed call can be rehearsed too. */
export const handReplySchema = z.object({
  text: z.string(),
  calls: z.array(z.object({ name: z.string(), arguments: z.string() })),
});
export type HandReply = z.infer<typeof handReplySchema>;

export const saysSomething = ({ text, calls }: HandReply): boolean => text.trim() !== '' || calls.length > 0;

/** Nothing is sent, so neither a model nor room in its window is needed. */
export const canAnswerByHand = ({ obstacles }: Prepared): boolean =>
  obstacles.every(({ kind }) => ['noModel', 'settings', 'finding'].includes(kind));

export function replyOf({ text, calls }: HandReply): Reply {
  const said: Output[] = text.trim() ? [{ kind: 'text', text }] : [];
  const called = calls.map((call): Output => ({ kind: 'call', callId: `call_${newId()}`, ...call }));
  return { outputs: [...said, ...called], stop: called.length ? 'toolCalls' : 'end', retries: [], milliseconds: 0 };
}

/** A request that may go: to the model, or with `handReply` nowhere, since the user has answered it. */
export interface Approved extends Live {
  readonly handReply?: HandReply;
}

/** Recent Claude models sign a thinking block together with all that came before it, and refuse it after any change. */
import { createHash } from 'node:crypto';
import { plainText, withNote, type Part, type Prompt } from '../../request/part';
import type { Turn } from '../../rounds/turns';

const essence = ({ content }: Part) =>
  JSON.stringify([
    content.kind,
    'callId' in content && content.callId,
    content.kind === 'image' ? content.base64 : plainText(content),
  ]);

/** What the thinking in a reply to this prompt will be bound to. */
export function bindingOf(prompt: Prompt): string {
  const hash = createHash('sha256');
  for (const part of prompt) if (!part.leftOut) hash.update(essence(part));
  return hash.digest('hex');
}

/** Marks the thinking that no longer follows what it was written after. */
export function withUnboundThinking(prompt: Prompt, turns: readonly Turn[]): Prompt {
  const bindings = new Map(turns.map((turn) => [turn.id, turn.kind === 'model' ? turn.binding : undefined]));
  const hash = createHash('sha256');
  const intact = new Map<string | undefined, boolean>();
  return prompt.map((part) => {
    if (part.leftOut) return part;
    if (!intact.has(part.turn)) intact.set(part.turn, hash.copy().digest('hex') === bindings.get(part.turn ?? ''));
    hash.update(essence(part));
    const unbound =
      part.content.kind === 'reasoning' && bindings.get(part.turn ?? '') !== undefined && !intact.get(part.turn);
    return unbound ? withNote({ ...part, unbound, billedTokens: 0 }, 'the provider will drop it') : part;
  });
}

export const unboundCount = (prompt: Prompt): number => prompt.filter(({ unbound }) => unbound).length;

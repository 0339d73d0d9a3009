/**
 * VS Code's API has no part for reasoning, and none of a provider's own fields. Most reasoning models need theirs back
 * within a run of tool calls, so each reply that calls a tool is kept here, by the id of its first call.
 */
import type { Content, Output } from '../../formats/content';

const mostKept = 500;

export class SignedTurns {
  private readonly turns = new Map<string, readonly Output[]>();

  /** `origin` names the model and its address, since no other could read these fields. */
  keep(origin: string, outputs: readonly Output[]): void {
    const key = keyOf(origin, outputs);
    if (!key || !outputs.some(({ native }) => native)) return;
    this.turns.set(key, outputs);
    for (const old of [...this.turns.keys()].slice(0, -mostKept)) this.turns.delete(old);
  }

  /** A message as the caller gave it, with the reasoning that led to it and the fields that its calls came with. */
  restored(origin: string, message: readonly Content[]): Content[] {
    const kept = this.turns.get(keyOf(origin, message) ?? '') ?? [];
    const nativeOf = (callId: string) =>
      kept.find((output) => output.kind === 'call' && output.callId === callId)?.native;
    return [
      ...kept.filter(({ kind, native }) => kind === 'reasoning' && native),
      ...message.map((content) =>
        content.kind === 'call' ? { ...content, native: nativeOf(content.callId) } : content,
      ),
    ];
  }
}

function keyOf(origin: string, contents: readonly Content[]): string | undefined {
  const call = contents.find((content) => content.kind === 'call');
  return call && `${origin} ${call.callId}`;
}

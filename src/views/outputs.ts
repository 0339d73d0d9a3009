import type { Round } from '../history/transcript';
import { callLabel, resultPartId } from '../prompt/conversation';
import type { Output } from '../prompt/output';
import type { ShownOutput } from '../protocol';

const previewLength = 1200;

export function shownOutput(output: Output): ShownOutput {
  if (output.kind === 'call')
    return { kind: 'call', label: callLabel(output), arguments: output.arguments, state: 'waiting' };
  return { kind: output.kind, text: output.kind === 'other' ? output.type : output.text };
}

/** A round's outputs, with what became of each call. `running` is whether its tools may still be at work. */
export function roundOutputs(
  round: Round,
  running: boolean,
  tokensOf: (part: string) => number | undefined,
): ShownOutput[] {
  return round.outputs.map(shownOutput).map((output, index): ShownOutput => {
    if (output.kind !== 'call') return output;
    const result = round.results.get(index);
    if (!result) return { ...output, state: running ? 'running' : round.ran.has(index) ? 'interrupted' : 'waiting' };
    const part = resultPartId(round.id, index);
    const preview = result.text.slice(0, previewLength) + (result.text.length > previewLength ? '\n…' : '');
    return { ...output, state: result.failed ? 'failed' : 'done', part, preview, tokens: tokensOf(part) };
  });
}

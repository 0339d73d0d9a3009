import { stripVTControlCharacters } from 'node:util';
import { resultKey, resultMarks } from '../chat/prompt/conversation';
import type { Output } from '../formats/content';
import type { InspectedPart } from '../inspection/inspection';
import { callLabel } from '../request/part';
import type { Round } from '../rounds/transcript';
import type { ShownOutput } from './screens/common';

const previewLength = 1200;

export function shownOutput(output: Output): ShownOutput {
  if (output.kind === 'call')
    return { kind: 'call', label: callLabel(output), arguments: output.arguments, state: 'waiting' };
  return { kind: output.kind, text: output.kind === 'other' ? output.type : output.text };
}

/** A round's outputs, with what became of each call. `running` is the call that is at work, if one is. */
export function roundOutputs(
  round: Round,
  partOf: (key: string) => InspectedPart | undefined,
  running?: { call: number; output: string; asking: boolean },
): ShownOutput[] {
  return round.outputs.map(shownOutput).map((output, index): ShownOutput => {
    if (output.kind !== 'call') return output;
    const result = round.results.get(index);
    if (!result && running?.call === index)
      return {
        ...output,
        state: running.asking ? 'asking' : 'running',
        preview: stripVTControlCharacters(running.output) || undefined,
      };
    if (!result) return { ...output, state: round.ran.has(index) ? 'interrupted' : 'waiting' };
    const part = resultKey(round.id, index);
    const { tokens, edited } = partOf(part) ?? {};
    const reverted = round.reverted.has(index);
    const marks = [result.by && resultMarks[result.by], edited && 'edited by you', reverted && 'undone'];
    return {
      ...output,
      state: result.failed ? 'failed' : 'done',
      part,
      preview: result.text.slice(0, previewLength) + (result.text.length > previewLength ? '\n…' : ''),
      tokens,
      marks: marks.filter((mark) => typeof mark === 'string'),
      undo: result.change && !reverted ? { round: round.id, call: index } : undefined,
    };
  });
}

/** What the user approves must be what they see, so characters that hide or reorder text are spelt out. */
export const visible = (text: string): string =>
  text.replace(/[^\P{C}\n\t]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

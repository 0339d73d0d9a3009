import { switchOf, type Choice } from '../../request/choices';
import { partOf, type Part } from '../../request/part';

export const groundingKey = 'grounding';

const text = [
  'Answer only from the documents and tool results in this chat.',
  'If they do not hold the answer, say "I do not know", and what is missing. Do not fill gaps from general knowledge.',
  'After each claim, give its source as path:first-last, with the path and lines as they were shown to you.',
].join('\n');

/** It is a part from the moment its switch is first thrown. */
export function groundingParts(choices: readonly Choice[]): Part[] {
  const part = {
    key: groundingKey,
    layer: 'system',
    label: 'Answer only from the documents',
    author: 'extension',
    text,
  } as const;
  return switchOf(choices, groundingKey) === undefined ? [] : [partOf(part, 'system')];
}

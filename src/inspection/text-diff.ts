import { diffLines, diffWordsWithSpace, type ChangeObject } from 'diff';
import { figure } from '../shared/numbers';

export interface DiffPiece {
  /** `folded` says how much was left out between two pieces. */
  readonly kind: 'same' | 'added' | 'removed' | 'folded';
  readonly text: string;
}

/** How many characters are shown on each side of a fold, in text that is the same and in text that is not. */
const context = 300;
const changedContext = 10_000;
/** Past this many differences, words are too fine to read and too slow to find. */
const maxEditLength = 1000;

/** By words where there are few differences, or else by lines, or else as one text in place of the other. */
export function textDiff(before: string, after: string): DiffPiece[] {
  const changes: readonly Omit<ChangeObject<string>, 'count'>[] = diffWordsWithSpace(before, after, {
    maxEditLength,
  }) ??
    diffLines(before, after, { maxEditLength }) ?? [
      { value: before, added: false, removed: true },
      { value: after, added: true, removed: false },
    ];
  return changes.flatMap(({ value, added, removed }) => {
    if (added || removed) return folded({ kind: added ? 'added' : 'removed', text: value }, changedContext);
    return folded({ kind: 'same', text: value }, context);
  });
}

function folded({ kind, text }: DiffPiece, shown: number): DiffPiece[] {
  if (text.length < 3 * shown) return [{ kind, text }];
  return [
    { kind, text: text.slice(0, shown).toWellFormed() },
    { kind: 'folded', text: `${figure(text.length - 2 * shown)} ${kind === 'same' ? 'unchanged' : 'more'} characters` },
    { kind, text: text.slice(-shown).toWellFormed() },
  ];
}

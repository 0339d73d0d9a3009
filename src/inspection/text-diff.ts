import { diffLines, diffWordsWithSpace, type ChangeObject } from 'diff';
import { figure } from '../shared/numbers';

export interface DiffPiece {
  /** `folded` says how much was left out between two pieces. */
  readonly kind: 'same' | 'added' | 'removed' | 'folded';
  readonly text: string;
}

/** How many characters are shown on each side of a fold, in text that is the same and in text that is not. */
const context = 150;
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
  return changes.flatMap(({ value, added, removed }, index) => {
    if (added || removed)
      return folded({ kind: added ? 'added' : 'removed', text: value }, changedContext, changedContext);
    // Text that is the same is shown only beside a change.
    const isFirst = index === 0;
    const isLast = index === changes.length - 1;
    return folded({ kind: 'same', text: value }, isFirst ? 0 : context, isLast ? 0 : context);
  });
}

/** Keeps about so many characters at each end, in whole lines where it can. */
function folded({ kind, text }: DiffPiece, atStart: number, atEnd: number): DiffPiece[] {
  if (text.length < atStart + atEnd + 2 * context) return [{ kind, text }];
  const head = text.slice(0, atStart);
  const tail = text.slice(text.length - atEnd);
  const start = head.slice(0, head.lastIndexOf('\n') + 1) || head;
  const end = tail.slice(tail.indexOf('\n') + 1) || tail;
  const hidden = figure(text.length - start.length - end.length);
  const pieces: DiffPiece[] = [
    { kind, text: start.toWellFormed() },
    { kind: 'folded', text: `${hidden} ${kind === 'same' ? 'unchanged' : 'more'} characters` },
    { kind, text: end.toWellFormed() },
  ];
  return pieces.filter((piece) => piece.text);
}

import { textGap } from '../formats/encoding';
import { kept, remembered } from '../tokens/remembered';
import { isSeam } from '../tokens/seam';

export interface PiecedText {
  slice(from: number, to: number): string;
  isSeam(at: number): boolean;
}

const withoutGap = remembered((piece) => kept(piece.slice(0, -textGap.length)).text);

/**
 * A long text that may be known as the join of some pieces. A slice that is one of them is that very string, so what
 * was worked out from it before is found without copying or comparing any text.
 */
export function piecedText(text: string, pieces: readonly string[] = []): PiecedText {
  const indexAt = new Map<number, number>();
  let start = 0;
  pieces.forEach(({ length }, index) => {
    indexAt.set(start, index);
    start += length;
  });
  return {
    slice(from, to) {
      const piece = pieces[indexAt.get(from) ?? pieces.length];
      if (piece?.length === to - from) return piece;
      return piece?.length === to - from + textGap.length ? withoutGap(piece) : text.slice(from, to);
    },
    isSeam(at) {
      const index = indexAt.get(at);
      const before = index && pieces[index - 1];
      const after = index && pieces[index];
      return before && after ? isSeam(before.slice(-1) + after.charAt(0), 1) : isSeam(text, at);
    },
  };
}

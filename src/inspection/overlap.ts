/** Which stretches of a wanted text another text holds, in their order. */

/** From its first index to the one after its last. */
export type Span = readonly [from: number, to: number];

/** Shorter runs than this are shared by texts that have nothing to do with each other. Half of a short text will do. */
const leastRun = ({ length }: string) => Math.min(length, 60, Math.max(12, length >> 1));

/** A text that holds none of the wanted one is searched about this often. */
const mostSearches = 32;
const mostOccurrences = 20;

export function spansIn(text: string, wanted: string): Span[] {
  const length = leastRun(wanted);
  const step = Math.max(length, Math.ceil(wanted.length / mostSearches));
  const lastStart = wanted.length - length;
  const spans: Span[] = [];
  /** Where the last span ended, in the wanted text and in the other. */
  let done = { wanted: 0, text: 0 };

  /** The longest run that takes in the sample at `start`, and where it ends in the text. */
  function longestRun(start: number): { span: Span; end: number } | undefined {
    const sample = wanted.slice(start, start + length);
    let best: ReturnType<typeof longestRun>;
    let at = text.indexOf(sample, done.text);
    for (let tries = 0; at >= 0 && tries < mostOccurrences; tries++, at = text.indexOf(sample, at + 1)) {
      const shift = at - start;
      let from = start;
      let to = start + length;
      while (from > done.wanted && from + shift > done.text && wanted[from - 1] === text[from - 1 + shift]) from--;
      while (to < wanted.length && wanted[to] === text[to + shift]) to++;
      if (!best || to - from > best.span[1] - best.span[0]) best = { span: [from, to], end: to + shift };
    }
    return best;
  }

  let start = 0;
  while (length && start <= lastStart) {
    const run = longestRun(start);
    if (run) {
      spans.push(run.span);
      done = { wanted: run.span[1], text: run.end };
    } else if (start === lastStart) break;
    start = run ? done.wanted : Math.min(start + step, lastStart);
  }
  return spans;
}

/** What the spans leave uncovered of a text of that length. */
export function gapsBetween(spans: readonly Span[], length: number): Span[] {
  const gaps: Span[] = [];
  let covered = 0;
  for (const [from, to] of spans.toSorted((a, b) => a[0] - b[0])) {
    if (from > covered) gaps.push([covered, from]);
    covered = Math.max(covered, to);
  }
  return covered < length ? [...gaps, [covered, length]] : gaps;
}

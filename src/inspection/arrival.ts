/** Did the workspace's instruction files reach a request that someone else assembled? White space is ignored. */
import { remembered } from '../tokens/remembered';
import type { Arrival } from './inspection';

export interface InstructionFile {
  readonly file: string;
  readonly path: string;
  readonly text: string;
  /** The line of the file at which the text starts. */
  readonly firstLine: number;
  /** Set for a rule that is sent only with certain files, so that its absence says nothing. */
  readonly scoped: boolean;
}

/** Claude Code takes comments out, so they count for nothing on either side. */
function withoutComments(text: string): string {
  const end = text.lastIndexOf('-->') + 3;
  return (
    text.slice(0, end).replace(/<!--[^]*?(?:-->|$)/g, (comment) => comment.replace(/[^\n]/g, '')) + text.slice(end)
  );
}

const squeezed = remembered((text) => withoutComments(text).replace(/\s+/g, ''));

/** A shorter start could be any file's. */
const leastEvidence = 60;

/** The longest start of `wanted` that a text has, and the longest end that follows it there. */
function overlap(wanted: string, texts: readonly string[]): { start: number; end: number } {
  let best = { start: 0, end: 0 };
  for (const text of texts) {
    let at = -1;
    for (let tries = 0; tries < 20; tries++) {
      at = text.indexOf(wanted.slice(0, leastEvidence), at + 1);
      if (at < 0) break;
      let start = 0;
      let end = 0;
      while (start < wanted.length && wanted[start] === text[at + start]) start++;
      const tail = text.indexOf(wanted.slice(-leastEvidence), at + start);
      while (tail >= 0 && start + end < wanted.length && wanted.at(-1 - end) === text[tail + leastEvidence - 1 - end])
        end++;
      if (start > best.start) best = { start, end };
    }
  }
  return best;
}

export function arrivalsIn(sent: readonly string[], files: readonly InstructionFile[]): Arrival[] {
  const texts = files.length ? sent.map(squeezed) : [];
  const whole = files.map(({ text }) => squeezed(text)).filter((wanted) => texts.some((text) => text.includes(wanted)));
  return files.flatMap(({ file, path, text, firstLine, scoped }): Arrival[] => {
    const wanted = squeezed(text);
    if (whole.includes(wanted)) return [{ file, path, state: 'whole' }];
    const { start, end } = overlap(wanted, texts);
    // Two files may open alike, and only the other one be meant.
    if (!start || whole.some((other) => other.includes(wanted.slice(0, start))))
      return scoped ? [] : [{ file, path, state: 'absent' }];
    let length = 0;
    const ends = withoutComments(text)
      .split('\n')
      .map((line) => (length += line.replace(/\s+/g, '').length));
    const lineOf = (index: number) => firstLine + ends.findIndex((each) => each > index);
    return [{ file, path, state: 'cut', missing: [lineOf(start), lineOf(Math.max(start, wanted.length - end - 1))] }];
  });
}

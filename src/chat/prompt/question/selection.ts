/**
 * Finds an attached selection again after its file has changed, in the editor or outside it. The selection carries no
 * text, only a digest of each of its lines and their neighbours. As in a patience diff, the lines that occur once say
 * where it is, and a diff of that stretch says where its edges are.
 */
import { diffArrays } from 'diff';
import type { Span } from '../../../inspection/overlap';
import type { Lines } from '../../../request/part';
import type { Anchor } from '../../../rounds/turns';
import { groupBy, longestRising, sharedEnd } from '../../../shared/lists';
import { hashOf } from '../../retrieval/words';

const neighbours = 30;
/** A stretch that differs by more lines than this is taken to be rewritten. */
const mostDifferences = 1000;

/** These stand for the lines just before and after the file. */
const startOfFile = 0;
const endOfFile = 1;

/** It has 16 bits, too few to give a secret back. Indenting a line leaves it the same line. */
const digestOf = (line: string) => 2 + (hashOf(line.trim()) % 0xfffe);

/** A line's index among the anchor's lines, and in the file. */
interface Landmark {
  readonly old: number;
  readonly now: number;
}

/** `lineAt` gives a line by its number, and nothing beyond the file. */
export function anchorOf([first, last]: Lines, lineAt: (line: number) => string | undefined): Anchor {
  const digestsOf = (from: number, count: number) => {
    const digests: number[] = [];
    for (let line = from; digests.length < count && digests.at(-1) !== endOfFile; line++) {
      const text = lineAt(line);
      digests.push(text === undefined ? (line ? endOfFile : startOfFile) : digestOf(text));
    }
    return digests;
  };
  const above = Math.min(neighbours, first);
  return {
    above: digestsOf(first - above, above),
    selected: digestsOf(first, last - first + 1),
    below: digestsOf(last + 1, neighbours),
  };
}

/** Where the lines that were selected at `was` are now, with what was written among them. Nothing if they are gone. */
export function relocated(was: Lines, anchor: Anchor, lines: readonly string[]): Lines | undefined {
  // A line's index here is its number.
  const file = [startOfFile, ...lines.map(digestOf), endOfFile];
  const span = amongNeighbours(anchor, file) ?? nearestCopy(anchor.selected, file, [0, file.length], was[0]);
  return span && [span[0], span[1] - 1];
}

function amongNeighbours({ above, selected, below }: Anchor, file: readonly number[]): Span | undefined {
  const old = [...above, ...selected, ...below];
  const from = above.length;
  const to = from + selected.length;
  const landmarks = landmarksOf(old, file);
  const [topmost] = landmarks;
  const lowest = landmarks.at(-1);
  if (!topmost || !lowest) return undefined;
  // With no landmark on one side, the stretch ends where the outermost one says that the selection does.
  const top = landmarks.findLast((each) => each.old < from) ?? shifted(topmost, from - 1, file);
  const bottom = landmarks.find((each) => each.old >= to) ?? shifted(lowest, to, file);
  const stretch: Span = [top.now + 1, bottom.now];
  const intact = nearestCopy(selected, file, stretch, top.now + from - top.old);
  if (intact) return intact;

  // Of a deleted selection, a diff may still match a brace or an empty line with a neighbour's.
  const hasLandmark = landmarks.some((each) => each.old >= from && each.old < to);
  const lost = bottom.old - top.old - (bottom.now - top.now);
  if (!hasLandmark && lost >= selected.length) return undefined;
  const selection: Span = [from - top.old - 1, to - top.old - 1];
  const span = throughDiff(selection, old.slice(top.old + 1, bottom.old), file.slice(...stretch));
  return span && [stretch[0] + span[0], stretch[0] + span[1]];
}

/** The most lines that each side has once, and in the same order. */
function landmarksOf(old: readonly number[], file: readonly number[]): Landmark[] {
  const inFile = groupBy(file.keys(), (index) => file[index]);
  const pairs = [...groupBy(old.keys(), (index) => old[index])].flatMap(([digest, indexes]) => {
    const places = inFile.get(digest);
    return indexes.length === 1 && places?.length === 1 ? { old: indexes[0], now: places[0] } : [];
  });
  return longestRising(pairs, ({ now }) => now);
}

function shifted({ old, now }: Landmark, to: number, file: readonly number[]): Landmark {
  return { old: to, now: Math.max(0, Math.min(file.length - 1, now + to - old)) };
}

function nearestCopy(lines: readonly number[], file: readonly number[], [from, to]: Span, near: number) {
  const asText = (digests: readonly number[]) => digests.map((digest) => String.fromCharCode(digest)).join('');
  const text = asText(file.slice(from, to));
  const sought = asText(lines);
  const [nearest] = [text.lastIndexOf(sought, near - from), text.indexOf(sought, near - from)]
    .flatMap((index) => (index < 0 ? [] : from + index))
    .sort((a, b) => Math.abs(a - near) - Math.abs(b - near));
  return nearest === undefined ? undefined : ([nearest, nearest + lines.length] satisfies Span);
}

/** Some old lines, and those that stand in their place. */
interface Hunk {
  readonly old: Span;
  readonly now: Span;
  readonly isChange: boolean;
}

function throughDiff(selection: Span, old: number[], now: number[]): Span | undefined {
  const spans = hunksOf(old, now)
    .flatMap((hunk) => shareOf(selection, hunk))
    .filter(([from, to]) => from < to);
  const [first] = spans;
  const last = spans.at(-1);
  return first && last && [first[0], last[1]];
}

function hunksOf(old: number[], now: number[]): Hunk[] {
  // A diff matches as early as it can, and would take a new closing brace for the one that the lines ended with.
  const sameAtEnd = sharedEnd(old, now);
  const oldEnd = old.length - sameAtEnd;
  const nowEnd = now.length - sameAtEnd;
  const ending: Hunk = { old: [oldEnd, old.length], now: [nowEnd, now.length], isChange: false };
  const changes = diffArrays(old.slice(0, oldEnd), now.slice(0, nowEnd), { maxEditLength: mostDifferences });
  if (!changes) return [{ old: [0, oldEnd], now: [0, nowEnd], isChange: true }, ending];
  const hunks: Hunk[] = [];
  let inOld = 0;
  let inNow = 0;
  for (const { added, removed, count } of changes) {
    const isChange = added || removed;
    const begun = isChange && hunks.at(-1)?.isChange ? hunks.pop() : undefined;
    const [oldFrom, nowFrom] = begun ? [begun.old[0], begun.now[0]] : [inOld, inNow];
    if (!added) inOld += count;
    if (!removed) inNow += count;
    hunks.push({ old: [oldFrom, inOld], now: [nowFrom, inNow], isChange });
  }
  return [...hunks, ending];
}

/** The new lines of a hunk that stand for selected ones. Where it crosses an edge, they are no more than those were. */
function shareOf([from, to]: Span, { old, now }: Hunk): Span[] {
  const selectedLines = Math.min(to, old[1]) - Math.max(from, old[0]);
  if (selectedLines <= 0) return [];
  const startsInside = old[0] >= from;
  const endsInside = old[1] <= to;
  if (startsInside && endsInside) return [now];
  if (startsInside) return [[now[0], Math.min(now[1], now[0] + selectedLines)]];
  if (endsInside) return [[Math.max(now[0], now[1] - selectedLines), now[1]]];
  const shift = now[0] - old[0];
  return now[1] - old[1] === shift ? [[from + shift, to + shift]] : [];
}

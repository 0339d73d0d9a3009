/** From a search's hits to the passages that go with a question, and those that just missed. */
import {
  asSpare,
  because,
  isSwitchedOff,
  placeLabel,
  plainText,
  type Part,
  type Snapshot,
} from '../../../request/part';
import { figure } from '../../../shared/numbers';
import { shownPath, type Workspace } from '../../../workspace/workspace';
import type { Hit } from '../../retrieval/rank';
import { fileDocument } from './documents';

const mostMissed = 5;
/** Of the best score. */
const leastShare = 0.7;

const rounded = (number: number) => Math.round(number * 100) / 100;

export const matchOf = ({ score, words, meaning, matched }: Hit): Snapshot['match'] => ({
  score: rounded(score),
  words: rounded(words),
  meaning: meaning && rounded(meaning),
  matched,
});

/** Why a hit does not fit its question. Only the words that name the question's subject count towards that. */
export function tooFewWords({ matched, searched }: Hit): string {
  if (!matched.length) return 'it matches none of the question’s words';
  if (matched.length === searched) return 'the question has only general words';
  const count = `it matches ${matched.length} of the question’s ${searched} words`;
  return matched.length * 2 > searched ? `${count}, but too little of its subject` : count;
}

/** Why a hit is not sent unasked, if it is not. `best` is the score of the best hit that fits the question. */
export function whyTooWeak(hit: Hit, best: number): string | undefined {
  if (!hit.fits) return tooFewWords(hit);
  return hit.score < best * leastShare ? 'it scores well below the best' : undefined;
}

export async function passageOf(workspace: Workspace, hit: Hit): Promise<Snapshot> {
  const lines: [number, number] = [...hit.lines];
  const key = `passage/${placeLabel(shownPath(workspace, hit.file), lines)}`;
  return { ...(await fileDocument(workspace, key, hit.file, lines)), author: 'retrieval', match: matchOf(hit) };
}

/** A hit with its text and its tokens. */
export interface ReadPassage {
  readonly hit: Hit;
  readonly passage: Snapshot;
  readonly size: number;
}

export async function readPassages(
  workspace: Workspace,
  hits: readonly Hit[],
  count: (texts: readonly string[]) => Promise<number[]>,
): Promise<ReadPassage[]> {
  const read = await Promise.all(hits.map(async (hit) => ({ hit, passage: await passageOf(workspace, hit) })));
  const sizes = read.length ? await count(read.map(({ passage }) => passage.text)) : [];
  return read.map((each, index) => ({ ...each, size: sizes[index] ?? 0 }));
}

/** `sent` is the prompt so far, with this message's attachments. */
export function passagesFor(candidates: readonly ReadPassage[], tokens: number, sent: readonly Part[]): Snapshot[] {
  const best = candidates.find(({ hit }) => hit.fits)?.hit.score ?? 0;
  const chosen: Snapshot[] = [];
  const missed: Snapshot[] = [];
  /** Only the best of the passages that the prompt has already is listed. */
  let repeated: Snapshot | undefined;
  let left = tokens;
  const files = new Set(candidates.map(({ hit }) => hit.file));
  const mayHold = sent.filter((part) => part.files !== undefined || files.has(part.source?.file ?? ''));
  for (const { hit, passage, size } of candidates) {
    if (passage.leftOut) continue;
    const holder = mayHold.find((part) => holds(part, passage));
    if (holder) {
      if (repeated || !hit.fits) continue;
      repeated = { ...passage, text: '', leftOut: because(whyHeldBack(holder)) };
      missed.push(repeated);
      continue;
    }
    const reason =
      whyTooWeak(hit, best) ?? (size > left ? `it would pass the budget of ${figure(tokens)} tokens` : undefined);
    if (reason === undefined) {
      left -= size;
      chosen.push(passage);
    } else if (missed.length < mostMissed + (repeated ? 1 : 0)) missed.push(asSpare(passage, reason));
  }
  return [...chosen, ...missed];
}

function whyHeldBack({ label, leftOut, edited, trimmed }: Part): string {
  if (leftOut) return `you switched off ${label}`;
  return edited ? `you ${trimmed ? 'trimmed' : 'edited'} ${label}` : `it is in ${label} already`;
}

/** What the user has edited or switched off counts wherever it overlaps: they may have taken something private out. */
function holds(part: Part, { source, text }: Snapshot): boolean {
  const isWithheld = isSwitchedOff(part) || part.edited === true;
  if (!source?.lines) return false;
  if (part.files?.includes(source.file)) return isWithheld;
  if (part.source?.file !== source.file) return false;
  const [first, last] = part.source.lines ?? [1, Infinity];
  const [from, to] = source.lines;
  if (isWithheld) return first <= to && last >= from;
  return part.match ? plainText(part.content) === text : first <= from && last >= to;
}

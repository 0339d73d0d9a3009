/** From a search's hits to the passages that go with a question, and those that just missed. */
import type { Hit } from '../retrieval/rank';
import { shownPath, type Workspace } from '../workspace/workspace';
import { fileDocument } from './documents';
import { placeLabel, plainText, spared, type Part, type Snapshot } from './part';

const mostMissed = 5;
/** Of the best score. */
export const leastShare = 0.7;

const rounded = (number: number) => Math.round(number * 100) / 100;

export const matchOf = ({ score, words, meaning, matched }: Hit): Snapshot['match'] => ({
  score: rounded(score),
  words: rounded(words),
  meaning: meaning && rounded(meaning),
  matched,
});

export async function passageOf(workspace: Workspace, hit: Hit, idPrefix = ''): Promise<Snapshot> {
  const lines: [number, number] = [...hit.lines];
  const id = `${idPrefix}passage/${placeLabel(shownPath(workspace, hit.file), lines)}`;
  return { ...(await fileDocument(workspace, id, hit.file, lines)), author: 'retrieval', match: matchOf(hit) };
}

export interface Room {
  readonly tokens: number;
  readonly count: (texts: readonly string[]) => Promise<number[]>;
  /** The prompt so far, with this message's attachments. */
  readonly sent: readonly Part[];
}

export async function passagesFor(
  workspace: Workspace,
  hits: readonly Hit[],
  idPrefix: string,
  room: Room,
): Promise<Snapshot[]> {
  const passages = await Promise.all(hits.map((hit) => passageOf(workspace, hit, idPrefix)));
  const sizes = await room.count(passages.map(({ text }) => text));
  const best = hits.find(({ fits }) => fits)?.score ?? 0;
  const chosen: Snapshot[] = [];
  const missed: Snapshot[] = [];
  let [left, repeats] = [room.tokens, 0];
  passages.forEach((passage, index) => {
    const [{ fits = false, score = 0 } = {}, size = 0] = [hits[index], sizes[index]];
    const holder = room.sent.find((part) => holds(part, passage));
    const miss = (reason: string) => missed.length - repeats < mostMissed && missed.push(spared(passage, reason));
    if (passage.leftOut) return;
    if (holder) {
      if (!repeats && fits)
        repeats = Number(
          missed.push({
            ...passage,
            text: '',
            leftOut: holder.leftOut ? `you switched off ${holder.label}` : `it is in ${holder.label} already`,
          }) > 0,
        );
    } else if (!fits) miss('it fits the question too little');
    else if (score < best * leastShare) miss('it scores well below the best');
    else if (size > left) miss(`it would pass the budget of ${room.tokens.toLocaleString('en-US')} tokens`);
    else {
      left -= size;
      chosen.push(passage);
    }
  });
  return [...chosen, ...missed];
}

/** What the user has edited or switched off counts wherever it overlaps: they may have taken something private out. */
function holds(part: Part, { source, text }: Snapshot): boolean {
  const isWithheld = part.switchedOff === true || part.notes?.includes('edited') === true;
  if (!source?.lines) return false;
  if (part.files?.includes(source.file)) return isWithheld;
  if (part.source?.file !== source.file) return false;
  const [[first, last], [from, to]] = [part.source.lines ?? [1, Infinity], source.lines];
  if (isWithheld) return first <= to && last >= from;
  return part.match ? plainText(part.content) === text : first <= from && last >= to;
}

/**
 * Another program resends its history, and says nothing of which part is which. Here each part of a request is matched
 * with one of the request before, so that it keeps its key when it moves or is edited.
 */
import { diffArrays } from 'diff';
import { groupBy, longestRising } from '../shared/lists';
import { markOf } from './request';

interface Matchable {
  /** Only parts of one kind can be the same part. */
  readonly kind: string;
  /** What the program itself calls it, such as a tool's name or a call's id. Parts with different names never match. */
  readonly name?: string;
  readonly text: string;
}

/** Likeness is worked out for at most this many pairs at a time, and from this many characters of each text. */
const mostPairs = 2500;
const comparedCharacters = 20_000;
/** Past this many differences, two requests have too little order in common to go by. */
const maxEditLength = 1000;

function wordsOf(text: string): Set<string> {
  return new Set(text.slice(0, comparedCharacters).match(/[\p{Script=Han}\p{Script=Hiragana}]|[\p{L}\p{N}]+/gu));
}

/** The share of their words that two texts have in common, from 0 to 1. */
export function likeness(a: string, b: string): number {
  return sharedShare(wordsOf(a), wordsOf(b));
}

function sharedShare(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared && (2 * shared) / (a.size + b.size);
}

/** A part on one side, and the part on the other side that it has been matched with. */
interface Slot {
  readonly index: number;
  readonly text: string;
  /** Its kind and name, and those with its text. */
  readonly family: string;
  readonly identity: string;
  readonly isNamed: boolean;
  words?: Set<string>;
  match?: Slot;
}

/** What lies between the same two matched parts in both requests. */
interface Gap {
  readonly before: readonly Slot[];
  readonly after: readonly Slot[];
}

const isFree = (slot: Slot) => !slot.match;

function link(old: Slot, now: Slot): void {
  old.match = now;
  now.match = old;
}

function likenessOf(a: Slot, b: Slot): number {
  a.words ??= wordsOf(a.text);
  b.words ??= wordsOf(b.text);
  return sharedShare(a.words, b.words);
}

/** For each part of `after`, the index of the part of `before` that it is, if there is one. The surest rules go first. */
function matchParts(before: readonly Matchable[], after: readonly Matchable[]): (number | undefined)[] {
  const old = before.map(slotOf);
  const now = after.map(slotOf);
  matchUnique(old, now, ({ identity }) => identity);
  matchUnique(old, now, ({ isNamed, family }) => (isNamed ? family : undefined));
  matchCopiesInOrder(old, now);
  matchCopies(old, now);
  matchMovedEdits(old, now);
  for (const gap of gapsBetween(old, now)) matchEditsIn(gap);
  matchBesideMatches(old, now);
  return now.map(({ match }) => match?.index);
}

function slotOf({ kind, name, text }: Matchable, index: number): Slot {
  const family = `${kind} ${name ?? ''}`;
  return { index, text, family, identity: `${family} ${markOf(text)}`, isNamed: name !== undefined };
}

/** Matches the parts that are alone with their trait in both requests. */
function matchUnique(old: readonly Slot[], now: readonly Slot[], traitOf: (slot: Slot) => string | undefined): void {
  const earlier = groupBy(old, traitOf);
  for (const [trait, [slot, another]] of groupBy(now, traitOf)) {
    const [twin, secondTwin] = earlier.get(trait) ?? [];
    if (trait !== undefined && twin && !another && !secondTwin && isFree(twin) && isFree(slot)) link(twin, slot);
  }
}

/** Cuts both requests at the matched parts that have kept their order, and gives the free parts between those. */
function gapsBetween(old: readonly Slot[], now: readonly Slot[]): Gap[] {
  const anchors = longestRising(
    now.filter(({ match }) => match),
    ({ match }) => match?.index ?? 0,
  );
  return [...anchors, undefined]
    .map((end, index) => {
      const start = anchors[index - 1];
      return {
        before: old.slice((start?.match?.index ?? -1) + 1, end?.match?.index).filter(isFree),
        after: now.slice((start?.index ?? -1) + 1, end?.index).filter(isFree),
      };
    })
    .filter(({ before, after }) => before.length && after.length);
}

/** Of several equal texts, matches those that leave the most parts in their order. */
function matchCopiesInOrder(old: readonly Slot[], now: readonly Slot[]): void {
  const [earlier, later] = [old, now].map((slots) => new Set(slots.filter(isFree).map(({ identity }) => identity)));
  const isCopy = (slot: Slot) => isFree(slot) && earlier?.has(slot.identity) && later?.has(slot.identity);
  if (!now.some(isCopy)) return;
  const comparator = (a: Slot, b: Slot) => (a.match ? a.match === b : isFree(b) && a.identity === b.identity);
  const pairs: { from: number; slot: Slot }[] = [];
  let from = 0;
  for (const { value, added, removed } of diffArrays([...old], [...now], { comparator, maxEditLength }) ?? []) {
    if (!added && !removed) value.forEach((slot, offset) => pairs.push({ from: from + offset, slot }));
    if (!added) from += value.length;
  }
  // Programs drop their oldest messages, so where either of two copies could be the one that stayed, it is the later.
  let next: Slot | undefined;
  for (const { from, slot } of pairs.reverse()) {
    const beforeNext = next?.match && next.index === slot.index + 1 ? old[next.match.index - 1] : undefined;
    const twin = [beforeNext, old[from]].find((each) => each && comparator(each, slot));
    if (twin) link(twin, slot);
    next = slot;
  }
}

/** Matches the equal texts that are left, which have moved. One in whose place a new text stands is taken last. */
function matchCopies(old: readonly Slot[], now: readonly Slot[]): void {
  const known = new Set(old.map(({ identity }) => identity));
  const mayBeEdited = new Set(
    gapsBetween(old, now).flatMap(({ before, after }) => {
      const families = new Set(after.filter(({ identity }) => !known.has(identity)).map(({ family }) => family));
      return before.filter(({ family }) => families.has(family));
    }),
  );
  const others = old.filter((slot) => isFree(slot) && !mayBeEdited.has(slot));
  const copies = groupBy([...others, ...mayBeEdited].reverse(), ({ identity }) => identity);
  for (const slot of now.filter(isFree)) {
    const twin = copies.get(slot.identity)?.pop();
    if (twin) link(twin, slot);
  }
}

/**
 * A text that is much like one which has gone is that text, wherever it stands. Messages that are made from a template
 * are all alike, so it must also be much closer to that one than to a message that has stayed.
 */
function matchMovedEdits(old: readonly Slot[], now: readonly Slot[]): void {
  const gone = old.filter(isFree);
  const fresh = now.filter(isFree);
  if (gone.length * fresh.length > mostPairs) return;
  const stayed = new Map(now.filter(({ match }) => match).map((slot) => [slot.family, slot]));
  for (const slot of fresh) {
    const neighbour = stayed.get(slot.family);
    const [best] = gone
      .filter((each) => isFree(each) && each.family === slot.family)
      .map((each) => ({ each, score: likenessOf(each, slot), distance: Math.abs(each.index - slot.index) }))
      .sort((a, b) => b.score - a.score || a.distance - b.distance);
    if (best && neighbour && best.score >= Math.max(0.7, likenessOf(neighbour, slot) + 0.3)) link(best.each, slot);
  }
}

/** A text that stands where one of its kind stood is that text, edited. Where there is a choice, the most alike are paired. */
function matchEditsIn({ before, after }: Gap): void {
  if (before.length * after.length > mostPairs) {
    for (const [index, slot] of after.entries()) {
      const old = before[index];
      if (old?.family === slot.family) link(old, slot);
    }
    return;
  }
  interface Pairing {
    readonly score: number;
    readonly pairs: readonly (readonly [Slot, Slot])[];
  }
  const none: Pairing = { score: 0, pairs: [] };
  // For each start of `after`, its best pairing with the parts of `before` that have been seen so far.
  let best: Pairing[] = [];
  for (const old of before) {
    const next: Pairing[] = [];
    for (const [index, slot] of after.entries()) {
      const options = [best[index] ?? none, next[index - 1] ?? none];
      if (old.family === slot.family) {
        const { score, pairs } = best[index - 1] ?? none;
        options.push({ score: score + 1 + likenessOf(old, slot), pairs: [...pairs, [old, slot]] });
      }
      next.push(options.reduce((a, b) => (b.score > a.score ? b : a)));
    }
    best = next;
  }
  for (const [old, slot] of best.at(-1)?.pairs ?? []) link(old, slot);
}

/** A part that has moved can split a gap. A text is also taken as edited when it still has the same neighbour. */
function matchBesideMatches(old: readonly Slot[], now: readonly Slot[]): void {
  const linkBeside = (slot: Slot, side: 1 | -1) => {
    const neighbour = now[slot.index + side]?.match;
    const earlier = neighbour && old[neighbour.index - side];
    if (earlier && isFree(earlier) && isFree(slot) && earlier.family === slot.family) link(earlier, slot);
  };
  for (const slot of now) linkBeside(slot, -1);
  for (const slot of now.toReversed()) linkBeside(slot, 1);
}

export interface Keyed extends Matchable {
  readonly key: string;
}

/**
 * The keys for the parts of `after`. One that was there before keeps its key. A new one gets the key that it proposes,
 * with a number if any part of either request has that key.
 */
export function carriedKeys(
  before: readonly Keyed[],
  after: readonly Keyed[],
  reserved: Iterable<string> = [],
): string[] {
  const matches = matchParts(before, after);
  const taken = new Set([...before.map(({ key }) => key), ...reserved]);
  const lastNumber = new Map<string, number>();
  return after.map(({ key: proposed }, index) => {
    const carried = before[matches[index] ?? -1]?.key;
    if (carried !== undefined) return carried;
    let key = proposed;
    while (taken.has(key)) {
      const number = (lastNumber.get(proposed) ?? 1) + 1;
      lastNumber.set(proposed, number);
      key = `${proposed}#${number}`;
    }
    taken.add(key);
    return key;
  });
}

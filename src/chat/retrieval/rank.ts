/** Scores passages by words, with BM25, and by meaning, with cosines, and fuses the two. docs/retrieval.md has the figures. */
import type { Range } from './passages';
import { cosine, type Embedded, type Vector } from './vectors';
import { occurrencesOf, type WordIndex } from './word-index';
import { queryTerms, type QueryTerm } from './words';

export interface Searchable {
  readonly file: string;
  readonly words: WordIndex;
  readonly embedded?: readonly Embedded[];
}

export interface Hit {
  readonly file: string;
  readonly lines: Range;
  /** The fusion, from 0 to 1. It orders the hits of one question, and says nothing across questions. */
  readonly score: number;
  readonly words: number;
  /** The cosine, if both the question and the passage have a vector. */
  readonly meaning?: number;
  readonly matched: readonly string[];
  /** How many words of the question were searched for. */
  readonly searched: number;
  /** Whether it has enough to do with the question to be sent unasked. */
  readonly fits: boolean;
}

interface Candidate {
  readonly owner: Searchable;
  readonly passage: number;
  words: number;
  meaning?: number;
  readonly matched: QueryTerm[];
}

const pathWeight = 1.5;
const meaningShare = 0.4;

const sum = (numbers: readonly number[]) => numbers.reduce((total, number) => total + number, 0);
const rarity = (holders: number, all: number) =>
  Math.log(1 + (all - Math.max(1, holders) + 0.5) / (Math.max(1, holders) + 0.5));
const saturated = (count: number, relativeLength: number) =>
  (count * 2.2) / (count + 1.2 * (0.25 + 0.75 * relativeLength));

export function rank(files: readonly Searchable[], question: string, vector: Vector | undefined, top: number): Hit[] {
  const terms = queryTerms(question);
  const { candidates, weights } = byWords(files, terms);
  // Most of a workspace is far from any question, and need not be ranked.
  const least = files.length > top ? leastCosine : -1;
  const closeness = new Map(vector && files.map((owner) => [owner, addMeaning(owner, vector, candidates, least)]));
  const sentences = sentencesOf(question, terms);
  const named = new Set(files.filter(namedBy(question, terms)));
  for (const owner of named) candidateAt(candidates, owner, 0);
  const all = [...candidates.values()].flatMap((ofFile) => [...ofFile.values()]);
  const bestWords = all.reduce((best, { words }) => Math.max(best, words), Number.MIN_VALUE);
  const bestMeaning = all.reduce((best, { meaning = 0 }) => Math.max(best, meaning), Number.MIN_VALUE);
  const subjectWeight = (some: readonly QueryTerm[]) =>
    sum(some.map((each) => (each.isSubject ? (weights.get(each) ?? 0) : 0)));
  return all
    .map((candidate) => {
      const words = candidate.words / bestWords;
      const { owner, meaning } = candidate;
      // A passage that is not embedded yet stands on its words alone.
      const near =
        meaning === undefined ? words : Math.max(0, (meaning + (closeness.get(owner) ?? 0)) / 2 / bestMeaning);
      const score = ((1 - meaningShare) * words + meaningShare * near) * owner.words.weight;
      return { candidate, score: named.size ? (score + Number(named.has(owner))) / 2 : score };
    })
    .sort((a, b) => b.score - a.score || compare(a.candidate, b.candidate))
    .slice(0, top)
    .map(({ candidate: { owner, passage, words, meaning, matched }, score }) => {
      const held = terms.filter((each) => matched.includes(each) || owner.words.pathTerms.includes(each.term));
      return {
        file: owner.file,
        lines: owner.words.ranges[passage] ?? [1, 1],
        score,
        words,
        meaning,
        matched: held.map(({ word }) => word),
        searched: terms.length,
        fits:
          named.has(owner) ||
          (meaning ?? 0) >= fittingCosine ||
          sentences.some((sentence) => covers(held, sentence, subjectWeight)),
      };
    });
}

/** A question names a file by its path or name. One about the project as a whole means the README. */
function namedBy(question: string, terms: readonly QueryTerm[]): (file: Searchable) => boolean {
  const names = question
    .slice(0, 2000)
    .toLowerCase()
    .split(/[\s"'`(),:;?!]+/)
    .map((word) => word.replace(/\.$/, '').replaceAll('\\', '/'))
    .filter((word) => /\w\.[a-z]\w*$/.test(word));
  const isGeneral =
    !terms.some(({ isSubject }) => isSubject) && /\b(project|repo|repository|codebase)\b/i.test(question);
  return ({ words: { path } }) =>
    isGeneral
      ? /^readme(\.\w+)?$/i.test(path)
      : names.some((name) => `/${path.toLowerCase()}`.endsWith(`/${name}`) || name.endsWith(`/${path.toLowerCase()}`));
}

/** The whole question's terms, and each sentence's that has a subject of its own: an aside must not drown the rest. */
function sentencesOf(question: string, terms: readonly QueryTerm[]): (readonly QueryTerm[])[] {
  const sentences = question.split(/[.?!]\s|\n/, 20).map((sentence) => {
    const own = new Set(queryTerms(sentence).map(({ term }) => term));
    return terms.filter(({ term, isSubject }) => isSubject && own.has(term));
  });
  return [terms, ...sentences.filter(({ length }) => length >= 3)];
}

const fittingCosine = 0.35;

/** Whether a passage holds enough of a subject, with rare words weighing more. */
function covers(
  held: readonly QueryTerm[],
  subject: readonly QueryTerm[],
  weightOf: (terms: readonly QueryTerm[]) => number,
): boolean {
  const words = held.filter((each) => each.isSubject && subject.includes(each));
  const share = weightOf(words) / (weightOf(subject) || 1);
  return share > 0.5 || (words.length >= 2 && share > 0.45) || (words.length >= 3 && share > 0.3) || words.length >= 6;
}

const compare = (a: Candidate, b: Candidate) =>
  a.owner === b.owner ? a.passage - b.passage : a.owner.file < b.owner.file ? -1 : 1;

type Candidates = Map<Searchable, Map<number, Candidate>>;

function candidateAt(candidates: Candidates, owner: Searchable, passage: number): Candidate {
  const ofFile = candidates.get(owner) ?? new Map<number, Candidate>();
  const candidate = ofFile.get(passage) ?? { owner, passage, words: 0, matched: [] };
  candidates.set(owner, ofFile.set(passage, candidate));
  return candidate;
}

/** A passage's score is its own, plus its whole file's and its path's: code says much of its subject once, at the top. */
function byWords(files: readonly Searchable[], terms: readonly QueryTerm[]) {
  const lengths = new Map(files.map((each) => [each, sum(each.words.lengths)]));
  const passages = sum(files.map(({ words }) => words.ranges.length));
  const length = sum([...lengths.values()]);
  const pathLength = sum(files.map(({ words }) => words.pathTerms.length)) / files.length || 1;
  const candidates: Candidates = new Map();
  const shared = new Map<Searchable, number>();
  const weights = new Map<QueryTerm, number>();
  const share = (owner: Searchable, score: number) => shared.set(owner, (shared.get(owner) ?? 0) + score);
  for (const each of terms) {
    const holders = files
      .map((owner) => ({ owner, found: occurrencesOf(owner.words, each.term) }))
      .filter(({ found }) => found.length);
    const weight = rarity(sum(holders.map(({ found }) => found.length)), passages);
    weights.set(each, weight);
    for (const { owner, found } of holders) {
      for (const { passage, count } of found) {
        const candidate = candidateAt(candidates, owner, passage);
        candidate.words += weight * saturated(count, ((owner.words.lengths[passage] ?? 0) * passages) / length);
        candidate.matched.push(each);
      }
      const relativeLength = ((lengths.get(owner) ?? 0) * files.length) / length;
      share(
        owner,

        rarity(holders.length, files.length) * saturated(sum(found.map(({ count }) => count)), relativeLength),
      );
    }
    const named = files.filter(({ words }) => words.pathTerms.includes(each.term));
    for (const owner of named)
      share(
        owner,
        pathWeight * rarity(named.length, files.length) * saturated(1, owner.words.pathTerms.length / pathLength),
      );
  }
  for (const [owner, score] of shared) {
    if (!candidates.has(owner)) candidateAt(candidates, owner, 0);
    for (const candidate of candidates.get(owner)?.values() ?? []) candidate.words += score;
  }
  return { candidates, weights };
}

/** Below this, two texts have nothing to do with each other. */
const leastCosine = 0.15;

/** Gives how close the file is as a whole: the mean cosine of its three closest pieces. */
function addMeaning(owner: Searchable, question: Vector, candidates: Candidates, least: number): number {
  const cosines = (owner.embedded ?? []).map(({ passage, vector }) => {
    const meaning = cosine(question, vector);
    if (meaning >= least || candidates.get(owner)?.has(passage)) {
      const candidate = candidateAt(candidates, owner, passage);
      candidate.meaning = Math.max(meaning, candidate.meaning ?? -1);
    }
    return meaning;
  });
  const closest = cosines.sort((a, b) => b - a).slice(0, 3);
  return sum(closest) / (closest.length || 1);
}

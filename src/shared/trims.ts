import { figure } from './numbers';

type Lines = readonly [first: number, last: number];

interface Trim {
  readonly kept: Lines;
  readonly lost: Lines;
  readonly limit: string;
}

const named = ([first, last]: Lines) =>
  first === last ? `line ${figure(first)}` : `lines ${figure(first)}–${figure(last)}`;

/** What a trim did, as a part's row says it. */
export function trimRemark({ kept, lost, limit }: Trim): string {
  const divided = kept.find((line) => line >= lost[0] && line <= lost[1]);
  const within = divided === undefined ? '' : `, with the cut inside line ${figure(divided)}`;
  return `kept ${named(kept)}, lost ${named(lost)} to ${limit}${within}`;
}

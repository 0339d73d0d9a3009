/**
 * Several questions can list the same note, passage or earlier exchange. Each listing needs a key of its own, or
 * switching it on for one question would put it into another. What the user took out of one listing must still not come
 * back in the next, whether that belongs to a later question or to one that is sent again.
 */
import { switchOf, targetsOf, type Choice } from '../../../request/choices';
import { asSpare, type Part, type PartInfo, type Snapshot } from '../../../request/part';
import type { Turn } from '../../../rounds/turns';
import { questionsByFoundKey } from '../conversation';

/** The key without what tells one listing from another. It is absent for any other kind of part. */
const subjectOf = (key: string) => /^(?:[\w-]+\/)??((?:passage|note|recall)\/.*)$/s.exec(key)?.[1];

/** Whether it is the key of a passage or of an exchange that came back, in any listing. */
export const isRetrievedKey = (key: string): boolean => /^(passage|recall)\//.test(subjectOf(key) ?? '');

/** A file that has changed is cut into other passages, so two that share a line are taken to share their text. */
function overlap(a: string, b: string): boolean {
  const [first, second] = [a, b].map((key) => /^passage\/(.*):(\d+)(?:-(\d+))?$/s.exec(subjectOf(key) ?? ''));
  if (!first || !second) return subjectOf(a) === subjectOf(b);
  const startsBeforeEnd = (one: string[], other: string[]) => Number(one[2]) <= Number(other[3] ?? other[2]);
  return first[1] === second[1] && startsBeforeEnd(first, second) && startsBeforeEnd(second, first);
}

/** Whether it is the key of a listing whose text none of these turns has listed. */
export const isNewListing = (key: string, turns: readonly Turn[]): boolean =>
  subjectOf(key) !== undefined && ![...questionsByFoundKey(turns).keys()].some((other) => overlap(other, key));

function keysNamedBy(choice: Choice): string[] {
  if (choice.kind === 'switch') return targetsOf(choice);
  return choice.kind === 'edit' || choice.kind === 'pin' ? [choice.target] : [];
}

/** Gives each part the key of its listing. `turns` are those before its question. */
export function asListings(parts: readonly Snapshot[], turns: readonly Turn[], choices: readonly Choice[]): Snapshot[] {
  const used = questionsByFoundKey(turns);
  const named = choices.flatMap(keysNamedBy).filter(subjectOf);
  return parts.map((part) => withoutTakenOut({ ...part, key: keyFor(part.key, used, named) }, named, choices));
}

/** A fork can go back to a listing that is older than the one which the user took out. */
export function withChoicesOfOtherBranches(parts: Part[], choices: readonly Choice[]): Part[] {
  const named = new Set(choices.flatMap(keysNamedBy).filter(subjectOf));
  if (!named.size) return parts;
  const present = new Set(parts.map(({ key }) => key));
  const elsewhere = [...named].filter((key) => !present.has(key));
  if (!elsewhere.length) return parts;
  return parts.map((part) => (named.has(part.key) ? part : withoutTakenOut(part, elsewhere, choices)));
}

/** Makes a listing a spare if the user has switched off or edited one of the `named` listings of the same text. */
function withoutTakenOut<T extends PartInfo>(part: T, named: readonly string[], choices: readonly Choice[]): T {
  if (part.leftOut || !subjectOf(part.key)) return part;
  const others = named.filter((other) => other !== part.key && overlap(other, part.key));
  if (others.some((other) => switchOf(choices, other) === false)) return asSpare(part, 'you switched it off before');
  const lastEdit = (key: string) =>
    choices.filter((each) => each.kind === 'edit').findLast(({ target }) => target === key);
  return others.some((other) => lastEdit(other)?.text !== undefined) ? asSpare(part, 'you edited it before') : part;
}

/** The listing that the user last made a choice on is taken up again, unless an earlier question still has it. */
function keyFor(proposed: string, used: ReadonlyMap<string, string>, named: readonly string[]): string {
  const subject = subjectOf(proposed) ?? proposed;
  const lastChosen = named.findLast((key) => subjectOf(key) === subject);
  if (lastChosen && !used.has(lastChosen)) return lastChosen;
  let key = proposed;
  for (let listing = 2; used.has(key) || named.includes(key); listing++) key = `listing-${listing}/${subject}`;
  return key;
}

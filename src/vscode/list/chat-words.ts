/** What a row says of a chat. */
import type { ChatFigures } from '../../reports/service';
import { counted, dollars } from '../../shared/numbers';

/** The time of day for today, and otherwise the day. */
export function whenInWords(at: number, language: string): string {
  const date = new Date(at);
  const today = new Date();
  if (date.toDateString() === today.toDateString()) return date.toLocaleTimeString(language, { timeStyle: 'short' });
  const year = date.getFullYear() === today.getFullYear() ? undefined : 'numeric';
  return date.toLocaleDateString(language, { year, month: 'short', day: 'numeric' });
}

/** The cost and the rounds of a chat and its sub-agents together. It gives nothing until all of them are known. */
export function figuresInWords(family: readonly (ChatFigures | undefined)[]): string[] {
  const known = family.filter((each) => each !== undefined);
  if (known.length < family.length) return [];
  const rounds = counted(
    known.reduce((sum, each) => sum + each.rounds, 0),
    'round',
  );
  if (known.every(({ cost }) => cost === undefined)) return [rounds];
  const cost = dollars(known.reduce((sum, each) => sum + (each.cost ?? 0), 0));
  return [known.some(({ isIncomplete }) => isIncomplete) ? `at least ${cost}` : cost, rounds];
}

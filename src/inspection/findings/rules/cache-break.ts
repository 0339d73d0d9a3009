/** A provider's cache serves only the start that a request shares with the one before. */
import { isCompactionNote } from '../../../request/part';
import { figure } from '../../../shared/numbers';
import { remembered } from '../../../tokens/remembered';
import { partsInOrder, partsOf, sumOfTokens } from '../../inspection';
import type { Figures, Found, Rule } from '../rule';

/** Less than this is never cached. */
const leastWorthCaching = 1024;

const clock = /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\b(?:time|now|timestamp)\b[^\n]{0,40}?\b\d\d?:\d\d\b/i;
const clockAt = remembered((text) => {
  // A time of day that is not called the present one is likelier an example or an opening hour.
  const [line = '', index = 0] =
    Array.from(
      text.matchAll(/^.{0,80}\b(?:current|now|today|timestamp|generated)\b.{0,120}/gim),
      (match) => [match[0], match.index] as const,
    ).find(([each]) => clock.test(each)) ?? [];
  return line ? index + line.search(clock) : -1;
});

function fromChange({ inspection, forecast }: Figures): Found[] {
  const { part: key, label, place = label, at, lost = 0, unchanged = 0 } = forecast?.difference ?? {};
  const tokens = Math.min(lost, unchanged);
  if (tokens < leastWorthCaching) return [];
  const part = partsOf(inspection).find((each) => each.key === key);
  // A compaction has said what it does to the cache.
  if (part?.compacted || (key && isCompactionNote({ key }))) return [];
  const cause = forecast?.difference?.reordered
    ? 'The tools have changed order'
    : `The request has changed early, at ${place}`;
  const message = `${cause}, so ${figure(tokens)} tokens that are the same as before cannot come from the cache.`;
  return [{ message, part, at, about: key ?? label, tokens }];
}

function fromClock({ inspection }: Figures): Found[] {
  const parts = partsInOrder(inspection);
  const part = parts.find(({ layer, text }) => layer === 'system' && clockAt(text) >= 0);
  if (!part) return [];
  const at = clockAt(part.text);
  const rest = Math.round(part.tokens * (1 - at / part.text.length));
  const tokens = rest + sumOfTokens(parts.slice(parts.indexOf(part) + 1));
  const message = `The system prompt has the time of day. Whenever that changes, the ${figure(tokens)} tokens after it cannot come from the cache. Move it to the end.`;
  return tokens < leastWorthCaching ? [] : [{ message, part, at, tokens }];
}

export const cacheBreak: Rule<Figures> = {
  id: 'cache-break',
  severity: 'warning',
  find(figures) {
    const changed = fromChange(figures);
    return changed.length ? changed : fromClock(figures);
  },
};

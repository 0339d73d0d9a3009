/** The bars of the cost chart. */
const mostBars = 120;
const dayMilliseconds = 24 * 60 * 60 * 1000;

interface Bar<Day> {
  /** Its date, or its first and last date. */
  readonly name: string;
  readonly days: readonly Day[];
}

/**
 * The bars cover every day from the first to the last, so that a gap is as wide as it was long. Over a long time, a bar
 * takes several days. The days are in order, and each is named by its ISO date.
 */
export function barsOf<Day extends { readonly name: string }>(days: readonly Day[]) {
  const first = Date.parse(days[0]?.name ?? '');
  const offsetOf = (day: Day | undefined) => (Date.parse(day?.name ?? '') - first) / dayMilliseconds;
  const dateAt = (offset: number) => new Date(first + offset * dayMilliseconds).toISOString().slice(0, 10);
  const span = days.length ? offsetOf(days.at(-1)) + 1 : 0;
  const daysInBar = Math.max(1, Math.ceil(span / mostBars));
  const bars = Array.from({ length: Math.ceil(span / daysInBar) }, (_, index): Bar<Day> => {
    const from = index * daysInBar;
    const to = Math.min(from + daysInBar, span) - 1;
    return {
      name: from === to ? dateAt(from) : `${dateAt(from)} to ${dateAt(to)}`,
      days: days.filter((day) => offsetOf(day) >= from && offsetOf(day) <= to),
    };
  });
  return { bars, daysInBar };
}

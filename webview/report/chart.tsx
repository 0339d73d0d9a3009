import { compact, dollars } from '../../src/shared/numbers';
import { amountInWords, costInWords } from '../../src/shared/report-words';
import { tokenKinds, tokenKindTitles } from '../../src/shared/token-kinds';
import type { Summary } from './tables';

const mostDays = 120;
const dayMilliseconds = 24 * 60 * 60 * 1000;

/** The four kinds of token, which are also the chart's legend. */
export function Kinds({ totals }: Pick<Summary, 'totals'>) {
  return (
    <dl class="kinds">
      {tokenKinds.map((kind) => (
        <div key={kind}>
          <dt class="line">
            <span class={`swatch ${kind}`} /> {tokenKindTitles[kind]}
          </dt>
          <dd>
            <b>{amountInWords({ tokens: totals[kind], cost: totals.costs[kind] })}</b>{' '}
            <span class="muted">{compact(totals[kind])} tokens</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** Every day up to the last that had rounds, so that a gap is as wide as it was long. */
function dayNames(days: Summary['days']): string[] {
  const last = Date.parse(days.at(-1)?.name ?? '');
  const shown = days.map(({ name }) => Date.parse(name)).filter((day) => last - day < mostDays * dayMilliseconds);
  const first = shown[0] ?? last;
  const length = (last - first) / dayMilliseconds + 1;
  return Array.from({ length }, (_, index) => new Date(first + index * dayMilliseconds).toISOString().slice(0, 10));
}

export function Chart({ days }: Pick<Summary, 'days'>) {
  const byName = new Map(days.map(({ name, totals }) => [name, totals]));
  const names = dayNames(days);
  const costliest = Math.max(...names.map((name) => byName.get(name)?.cost ?? 0));
  if (!costliest) return null;
  return (
    <figure>
      <div class="chart" role="img" aria-label="Cost by day. The table of totals has the figures.">
        {names.map((name) => {
          const totals = byName.get(name);
          return (
            <div key={name} class="day" title={`${name}: ${totals ? costInWords(totals) : 'no rounds'}`}>
              {tokenKinds.map((kind) => (
                <span
                  key={kind}
                  class={kind}
                  style={{ height: `${(100 * (totals?.costs[kind] ?? 0)) / costliest}%` }}
                />
              ))}
            </div>
          );
        })}
      </div>
      <figcaption class="line muted">
        <span>{names[0]}</span>
        <span>Cost by day, up to {dollars(costliest)}</span>
        <span>{names.at(-1)}</span>
      </figcaption>
    </figure>
  );
}

import { compact, dollars } from '../../src/shared/numbers';
import { amountInWords } from '../../src/shared/report-words';
import { tokenKinds, tokenKindTitles } from '../../src/shared/token-kinds';
import { barsOf } from './bars';
import type { Summary } from './tables';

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

const sumOver = (days: Summary['days'], amountOf: (totals: Summary['totals']) => number) =>
  days.reduce((sum, { totals }) => sum + amountOf(totals), 0);
const costOf = (days: Summary['days']) => sumOver(days, ({ cost }) => cost);

export function Chart({ days }: Pick<Summary, 'days'>) {
  const { bars, daysInBar } = barsOf(days);
  const costliest = Math.max(0, ...bars.map((bar) => costOf(bar.days)));
  if (!costliest) return null;
  return (
    <figure>
      <div class="chart" role="img" aria-label="Cost over time. The table of totals has the figures.">
        {bars.map(({ name, days: own }) => (
          <div key={name} class="day" title={`${name}: ${own.length ? dollars(costOf(own)) : 'no rounds'}`}>
            {tokenKinds.map((kind) => (
              <span
                key={kind}
                class={kind}
                style={{ height: `${(100 * sumOver(own, ({ costs }) => costs[kind])) / costliest}%` }}
              />
            ))}
          </div>
        ))}
      </div>
      <figcaption class="line muted">
        <span>{days[0]?.name}</span>
        <span>
          Each bar is {daysInBar === 1 ? 'a day' : `${daysInBar} days`}. The tallest is {dollars(costliest)}.
        </span>
        <span>{days.at(-1)?.name}</span>
      </figcaption>
    </figure>
  );
}

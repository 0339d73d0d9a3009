import { useLayoutEffect, useState } from 'preact/hooks';
import { dollars, figure } from '../../../src/shared/numbers';
import type { MethodView, ReviewView } from '../../../src/views/screens/inspector';
import { Button, LinkButton } from '../../controls/controls';
import { act, post } from '../../shared/host';
import { MethodDetail } from './method-detail';
import './review.css';

export function ReviewTab({ review, onPart }: { review: ReviewView; onPart: (key: string) => void }) {
  const { now, methods, automatic } = review;
  const [chosen, setChosen] = useState<MethodView['id']>();
  const [budget, setBudget] = useState(review.budget);
  useLayoutEffect(() => setBudget(review.budget), [review.summary === undefined]);
  const suggested =
    review.summary || review.problem || review.summarising
      ? 'summarise'
      : (methods.find(({ obstacle }) => !obstacle)?.id ?? 'drop');
  const method = methods.find((each) => each.id === (chosen ?? suggested));
  const aim = (tokens: number) => {
    if (!(tokens >= 1)) return;
    setBudget(Math.round(tokens));
    post({ type: 'review', budget: Math.round(tokens) });
  };
  return (
    <div class="sheet review">
      <div class="line wrap">
        <label for="budget">Fit into</label>
        <input
          id="budget"
          class="field number"
          type="number"
          min={1}
          value={budget}
          onChange={(event) => aim(event.currentTarget.valueAsNumber)}
        />
        <input
          class="grow"
          type="range"
          aria-label="Budget"
          min={1}
          max={Math.max(now.tokens, budget)}
          value={budget}
          onInput={(event) => aim(event.currentTarget.valueAsNumber)}
        />
        <span class="muted">
          of {figure(now.tokens)} tokens{now.limit !== undefined && ` · the limit is ${figure(now.limit)}`}
        </span>
        <LinkButton onClick={() => act('pickAutoCompact')}>{automatic ? 'Automatic…' : 'Set the budget…'}</LinkButton>
        <LinkButton onClick={() => act('closeReview')}>Close</LinkButton>
      </div>
      <div class="methods" role="radiogroup" aria-label="Ways to fit">
        {methods.map((each) => (
          <button
            key={each.id}
            type="button"
            role="radio"
            class="round method"
            aria-checked={each === method}
            onClick={() => setChosen(each.id)}
          >
            <b>{each.title}</b>
            <span>
              {each.needsSummary && 'at most '}
              {figure(each.tokens)} tokens{each.obstacle && <span class="over"> · does not fit</span>}
            </span>
            <span class="muted">{costLine(each)}</span>
            <span class="muted">{cacheLine(each, now.cached)}</span>
            <span class="muted">{each.loses ? `Takes out ${each.loses}` : 'Takes out nothing'}</span>
          </button>
        ))}
      </div>
      {method && (
        <MethodDetail key={method.id} method={method} review={review} onPart={onPart}>
          <Button
            primary
            disabled={!method.gone.length || method.needsSummary}
            onClick={() => post({ type: 'acceptMethod', method: method.id })}
          >
            Accept
          </Button>
        </MethodDetail>
      )}
    </div>
  );
}

function costLine({ cost, summaryCost }: MethodView): string {
  if (cost === undefined) return 'Price unknown';
  return `${dollars(cost)} next round${summaryCost ? `, ${dollars(summaryCost)} to write` : ''}`;
}

function cacheLine({ cached }: MethodView, before: number | undefined): string {
  if (cached === undefined) return 'Cache unknown';
  return before ? `Keeps ${figure(cached)} of ${figure(before)} cached` : 'No cache to lose';
}

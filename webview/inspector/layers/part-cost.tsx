import { useState } from 'preact/hooks';
import { dollars } from '../../../src/shared/numbers';
import type { RequestView } from '../../../src/views/screens/inspector';
import { TextField } from '../../controls/controls';

/** At the price of input that is not cached. */
export const inputCost = (tokens: number, { prices }: RequestView): number | undefined =>
  prices && (tokens * prices.input) / 1e6;

export function CostCell({ tokens, request }: { tokens: number | undefined; request: RequestView }) {
  const cost = inputCost(tokens ?? 0, request);
  return cost === undefined ? null : (
    <span class="number cost muted" title="At the price of input that is not cached">
      {tokens !== undefined && (cost > 0 && cost < 0.00005 ? '<$0.0001' : `$${cost.toFixed(4)}`)}
    </span>
  );
}

/** Lasts from one part to the next. */
let lastTyped = '';

export function DailyCost({ cost }: { cost: number }) {
  const [typed, setTyped] = useState(lastTyped);
  const requests = Number(typed.replace(/[,_ ]/g, '').replace(/k$/i, 'e3').replace(/m$/i, 'e6'));
  const result =
    requests >= 0 && Number.isFinite(requests)
      ? `${dollars(cost * requests)} a day`
      : 'Type a number, such as 500 or 20k.';
  return (
    <div class="line wrap daily">
      <span class="muted">{dollars(cost)} a request, without the cache.</span>
      <TextField label="Requests a day" value={typed} onInput={(text) => setTyped((lastTyped = text))} />
      <b role="status">{typed.trim() && result}</b>
    </div>
  );
}

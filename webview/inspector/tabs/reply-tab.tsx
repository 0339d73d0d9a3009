import { dollars, figure, signed } from '../../../src/shared/numbers';
import { setUpFix } from '../../../src/shared/set-up-fix';
import type { RequestView } from '../../../src/views/screens/inspector';
import { Notices } from '../../shared/notices';
import { ReplyOutputs } from '../experiments/reply-outputs';

type Reply = NonNullable<RequestView['reply']>;

const stops: Record<Reply['stop'], string> = {
  end: 'the model answered',
  toolCalls: 'the model called tools',
  length: 'the output limit was reached',
  filtered: 'the content filter',
  stopped: 'you stopped it',
  failed: 'it failed',
};

export function ReplyTab({
  request: { reply, noReply, tokens, expected, cache, cost },
  canAsk,
}: {
  request: RequestView;
  canAsk: boolean;
}) {
  if (!reply) return <p class="sheet muted">{noReply}</p>;
  const { stop, usage, milliseconds, retries, error, outputs } = reply;
  const rows: [name: string, forecast: number | undefined, actual: number | undefined][] = [
    ['Input, by our count', tokens, usage?.input],
    ['Input, as we expected it billed', expected, expected && usage?.input],
    ['From the cache', cache?.tokens, usage?.cached],
    ['Written to the cache', undefined, usage?.cacheWrite || undefined],
    ['Output', undefined, usage?.output],
    ['Of which reasoning', undefined, usage?.reasoning || undefined],
  ];
  const cell = (count: number | undefined) => <td class="number">{count === undefined ? '–' : figure(count)}</td>;
  return (
    <div class="sheet reply">
      {error && <Notices notices={[{ severity: 'error', message: error, fix: setUpFix(reply) }]} />}
      <ReplyOutputs outputs={outputs} canAsk={canAsk} />
      <span>
        Stop reason: {stops[stop]} · {(milliseconds / 1000).toFixed(1)} s
        {!usage && ' · the server did not say what it billed'}
      </span>
      <table>
        <thead>
          <tr class="muted">
            <th>Tokens</th>
            {['Predicted', 'Billed', 'Difference'].map((title) => (
              <th class="number">{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows
            .filter(([, forecast, actual]) => (forecast ?? actual) !== undefined)
            .map(([name, forecast, actual]) => (
              <tr key={name}>
                <th>{name}</th>
                {cell(forecast)}
                {cell(actual)}
                <td class="number">{forecast !== undefined && actual !== undefined && signed(actual - forecast)}</td>
              </tr>
            ))}
        </tbody>
      </table>
      {cost !== undefined && reply.cost !== undefined && (
        <span>
          This round cost {dollars(reply.cost)} with its reply. The forecast for the input alone was {dollars(cost)}.
        </span>
      )}
      <Notices
        notices={retries.map((reason, index) => ({ severity: 'warning', message: `Attempt ${index + 1}: ${reason}` }))}
      />
    </div>
  );
}

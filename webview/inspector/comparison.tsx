import { dollars, figure, signed } from '../../src/shared/numbers';
import type { Comparison } from '../../src/views/screens/inspector';
import { Button } from '../controls/controls';
import { post } from '../shared/host';
import { LayerBar, Swatch } from '../shared/layer-bar';
import { ChangeRows, isRealChange } from './tabs/changes-tab';

export function ComparisonPage({ comparison: { sides, changes } }: { comparison: Comparison }) {
  const layers = new Map(
    sides.flatMap(({ request }) => request.layers.map(({ layer, title }) => [layer, title] as const)),
  );
  const scale = Math.max(...sides.map(({ request }) => request.tokens));
  const rowOf = (counts: number[]) =>
    [...counts.map(figure), signed((counts[1] ?? 0) - (counts[0] ?? 0))].map((cell, at) => (
      <td key={at} class="number">
        {cell}
      </td>
    ));
  return (
    <main class="sheet reply comparison">
      <div class="columns">
        {sides.map(({ title, request: { model, tokens, layers, reply, cost } }) => (
          <section key={title} class="writing" aria-label={title}>
            <h2>{title}</h2>
            <LayerBar layers={layers} scale={scale} large />
            <span class="muted">
              {model} · {figure(tokens)} tokens ·{' '}
              {reply?.stop === 'failed'
                ? 'the round failed'
                : reply?.cost !== undefined
                  ? `cost ${dollars(reply.cost)} with its reply`
                  : cost !== undefined
                    ? `about ${dollars(cost)} of input`
                    : 'price unknown'}
            </span>
            <pre class="answer" tabIndex={0} aria-label="Reply">
              {reply?.outputs
                .flatMap((output) =>
                  output.kind === 'call' ? [`→ ${output.label}`] : output.kind === 'text' ? [output.text] : [],
                )
                .join('\n\n') ||
                (reply?.error ?? 'No reply.')}
            </pre>
          </section>
        ))}
      </div>
      <div class="columns">
        <table>
          <thead>
            <tr class="muted">
              <th>Layer</th>
              {['First', 'Second', 'Change'].map((title) => (
                <th key={title} class="number">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...layers].map(([layer, title]) => (
              <tr key={layer}>
                <th>
                  <span class="line">
                    <Swatch layer={layer} /> {title}
                  </span>
                </th>
                {rowOf(sides.map(({ request }) => request.layers.find((each) => each.layer === layer)?.tokens ?? 0))}
              </tr>
            ))}
            <tr>
              <th>
                <b>In all</b>
              </th>
              {rowOf(sides.map(({ request }) => request.tokens))}
            </tr>
          </tbody>
        </table>
        <section aria-label="Changes">
          <div class="line">
            <h3 class="grow">{changes.some(isRealChange) ? 'Changed parts' : 'The parts are the same'}</h3>
            <Button onClick={() => post({ type: 'openDiff' })}>Open the diff</Button>
          </div>
          <ChangeRows parts={changes} onSelect={(part) => post({ type: 'openDiff', part })} />
        </section>
      </div>
    </main>
  );
}

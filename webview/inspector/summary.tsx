import { useState } from 'preact/hooks';
import type { RequestView } from '../../src/protocol';
import { Icon, LinkButton } from '../controls/controls';
import { act } from '../shared/host';
import { LayerBar } from '../shared/layer-bar';
import { figure, share } from '../shared/numbers';

export function Summary({ request }: { request: RequestView }) {
  const { tokens, accuracy, range, basis, layers, model } = request;
  const [explained, setExplained] = useState(false);
  const own = layers.find(({ layer }) => layer === 'message')?.tokens ?? 0;
  return (
    <section class="summary" aria-label="Total">
      <div class="line wrap headline">
        <h1>{figure(tokens)} tokens</h1>
        <button
          type="button"
          class="line muted accuracy"
          title="How sure is this?"
          aria-expanded={explained}
          onClick={() => setExplained(!explained)}
        >
          {accuracy}
          {accuracy === 'estimate' && `, ${range.map(figure).join(' to ')}`}
          <Icon name="info" />
        </button>
        <span class="grow clip">{model}</span>
        <span>
          Your message is <b>{share(own, tokens)}</b> of what the model reads
        </span>
      </div>
      {explained && <p class="muted">{basis.join(' ')}</p>}
      <LayerBar layers={layers} large />
      <WindowUse request={request} />
    </section>
  );
}

function WindowUse({ request: { tokens, window, live } }: { request: RequestView }) {
  const { size, reserve, free = 0 } = window;
  const used = `${figure(tokens)} used · ${figure(reserve)} reserved for the reply`;
  if (size === undefined) {
    return (
      <span class="muted">
        Window unknown: {used} {live && <LinkButton onClick={() => act('modelOptions')}>Set the window</LinkButton>}
      </span>
    );
  }
  return (
    <>
      <span class={free < 0 ? 'window over' : 'window'} aria-hidden>
        <span class="used" style={{ flexGrow: tokens }} />
        <span class="reserved" style={{ flexGrow: reserve }} />
        <span style={{ flexGrow: Math.max(0, free) }} />
      </span>
      <span class="muted">
        Window {figure(size)}: {used} · {free < 0 ? `${figure(-free)} over` : `${figure(free)} free`}
      </span>
    </>
  );
}

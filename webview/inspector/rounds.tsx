import { useLayoutEffect, useRef } from 'preact/hooks';
import type { InspectorView } from '../../src/protocol';
import { Icon } from '../controls/controls';
import { post } from '../shared/host';
import { LayerBar } from '../shared/layer-bar';
import { dollars, figure } from '../shared/numbers';

export function Rounds({ view: { rounds, selected, spent } }: { view: InspectorView }) {
  const strip = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    strip.current?.querySelector('[aria-current="true"]')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [selected, rounds.length]);
  const scale = rounds.reduce((most, { size }) => Math.max(most, size?.tokens ?? 0), 0);
  return (
    <div class="line">
      <nav class="rounds grow" aria-label="Rounds" ref={strip}>
        {rounds.map(({ id, title, detail, size, compactions, annotation }) => (
          <button
            key={id ?? ''}
            type="button"
            class="round"
            title={[detail, compactions?.length && 'after a compaction', annotation].filter(Boolean).join('\n')}
            aria-current={id === selected}
            onClick={() => post({ type: 'selectRound', round: id })}
          >
            <LayerBar layers={size?.layers ?? []} scale={scale} />
            <span class="line">
              <b class="grow clip">{title}</b>
              {!!compactions?.length && <Icon name="fold" />}
              {annotation && <Icon name="note" />}
              <span class="number">{size && figure(size.tokens)}</span>
            </span>
            <span class="muted clip">{detail}</span>
          </button>
        ))}
      </nav>
      {spent && (
        <span class="muted number billed" title="With the rounds that Regenerate or an edit has replaced">
          Billed so far
          <br />
          {figure(spent.tokens)} input tokens
          <br />
          {spent.cost !== undefined && `${spent.unpriced ? 'at least ' : ''}${dollars(spent.cost)} with the replies`}
        </span>
      )}
    </div>
  );
}

import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { dollars, figure } from '../../src/shared/numbers';
import type { InspectorView } from '../../src/views/screens/inspector';
import { Icon } from '../controls/controls';
import { post } from '../shared/host';
import { LayerBar } from '../shared/layer-bar';

/** A card and the gap after it, in pixels. */
const pitch = 208;
const spare = 3;

export function Rounds({ view: { rounds, selected, spent }, showsAll }: { view: InspectorView; showsAll: boolean }) {
  const strip = useRef<HTMLElement>(null);
  const [left, setLeft] = useState(0);
  useLayoutEffect(() => {
    const element = strip.current;
    if (!element) return undefined;
    const start = rounds.findIndex(({ id }) => id === selected) * pitch;
    const bringIntoView = () => {
      element.scrollLeft = Math.min(start, Math.max(element.scrollLeft, start + pitch - element.clientWidth));
      setLeft(element.scrollLeft);
    };
    bringIntoView();
    const observer = new ResizeObserver(bringIntoView);
    observer.observe(element);
    return () => observer.disconnect();
  }, [selected, rounds.length]);
  // The keys give the focus to the strip, since the card that they lead to may not be drawn yet.
  useLayoutEffect(() => {
    if (document.activeElement === strip.current)
      strip.current?.querySelector<HTMLElement>('[aria-current="true"]')?.focus({ preventScroll: true });
  }, [selected, left]);
  const scale = rounds.reduce((most, { size }) => Math.max(most, size?.tokens ?? 0), 0);
  const first = Math.max(0, Math.floor(left / pitch) - spare);
  const drawn = rounds.slice(first, first + Math.ceil(screen.width / pitch) + 2 * spare);
  const after = rounds.length - first - drawn.length;
  const end = first + drawn.length;
  // The chart needs the size of every round, and the strip only of those that it draws.
  useLayoutEffect(
    () => post({ type: 'measure', from: showsAll ? 0 : first, to: showsAll ? rounds.length : end }),
    [showsAll, first, end, rounds.length],
  );
  function onKeyDown(event: KeyboardEvent): void {
    const at = rounds.findIndex(({ id }) => id === selected);
    const next = rounds[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: rounds.length - 1 }[event.key] ?? -1];
    if (!next) return;
    event.preventDefault();
    strip.current?.focus();
    post({ type: 'selectRound', round: next.id });
  }
  return (
    <div class="line grow">
      <nav
        class="rounds grow"
        aria-label="Rounds"
        tabIndex={-1}
        ref={strip}
        onKeyDown={onKeyDown}
        onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy({ left: deltaY })}
        onScroll={(event) => setLeft(event.currentTarget.scrollLeft)}
      >
        {first > 0 && <span key="before" style={{ flex: `0 0 ${first * pitch - 8}px` }} />}
        {drawn.map(({ id, title, detail, size, compactions, annotation }) => (
          <button
            key={id ?? ''}
            type="button"
            class="round"
            title={[detail, compactions?.length && 'after a compaction', annotation].filter(Boolean).join('\n')}
            aria-current={id === selected}
            tabIndex={id === selected ? 0 : -1}
            onClick={() => post({ type: 'selectRound', round: id })}
          >
            <LayerBar layers={size?.layers ?? []} scale={scale} />
            <span class="line">
              <b class="grow clip">{title}</b>
              {!!compactions?.length && <Icon name="fold" />}
              {annotation && <Icon name="note" />}
              <span class="number">{size && figure(size.tokens)}</span>
            </span>
            <span class="muted clip round-detail">{detail}</span>
          </button>
        ))}
        {after > 0 && <span key="after" style={{ flex: `0 0 ${after * pitch - 8}px` }} />}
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

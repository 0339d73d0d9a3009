import type { Change } from '../../src/inspection/changes';
import type { RequestView } from '../../src/screens/inspector';
import { Swatch } from '../shared/layer-bar';
import { signed } from '../shared/numbers';

const words = { added: 'added', removed: 'removed', changed: 'changed', moved: 'moved' };

export function ChangesTab({
  changes,
  onSelect,
}: {
  changes: NonNullable<RequestView['changes']>;
  onSelect: (id: string) => void;
}) {
  const { since, parts, settings } = changes;
  return (
    <div class="sheet">
      {settings.map((setting) => (
        <p key={setting}>{setting}</p>
      ))}
      {!parts.length && <p class="muted">The parts are the same as in {since}.</p>}
      <ChangeRows parts={parts} onSelect={onSelect} />
      <div class="row total">
        <b class="grow">In all</b>
        <b class="number tokens">{signed(parts.reduce((sum, { delta }) => sum + delta, 0))}</b>
      </div>
    </div>
  );
}

export function ChangeRows({ parts, onSelect }: { parts: readonly Change[]; onSelect: (id: string) => void }) {
  return (
    <>
      {parts.map(({ id, layer, layerTitle, label, kind, delta }) => (
        <div key={id} class="row">
          <span class="muted change-kind">{words[kind]}</span>
          <button type="button" class="name line" onClick={() => onSelect(id)}>
            <Swatch layer={layer} />
            <span class="label clip">{label}</span>
            <span class="muted clip">{layerTitle}</span>
          </button>
          <span class="number tokens">{signed(delta)}</span>
        </div>
      ))}
    </>
  );
}

import type { Change } from '../../../src/inspection/changes';
import { signed } from '../../../src/shared/numbers';
import type { RequestView } from '../../../src/views/screens/inspector';
import { Swatch } from '../../shared/layer-bar';

const words = { added: 'added', removed: 'removed', changed: 'changed', moved: 'moved' };

export function ChangesTab({
  changes,
  onSelect,
}: {
  changes: NonNullable<RequestView['changes']>;
  onSelect: (key: string) => void;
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

export function ChangeRows({ parts, onSelect }: { parts: readonly Change[]; onSelect: (key: string) => void }) {
  return (
    <>
      {parts.map(({ key, layer, layerTitle, label, kind, delta }) => (
        <div key={key} class="row">
          <span class="muted change-kind">{words[kind]}</span>
          <button type="button" class="name line" onClick={() => onSelect(key)}>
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

import { useState } from 'preact/hooks';
import type { Change } from '../../../src/inspection/changes';
import { layerTitles } from '../../../src/shared/layers';
import { figure, signed } from '../../../src/shared/numbers';
import type { RequestView } from '../../../src/views/screens/inspector';
import { LinkButton } from '../../controls/controls';
import { Swatch } from '../../shared/layer-bar';
import { TextView } from '../text-view';
import './changes.css';

interface Props {
  changes: NonNullable<RequestView['changes']>;
  digest: string;
  /** Shows a part in the Layers tab. */
  onPart: (key: string) => void;
}

const rowsAtOnce = 200;

export function ChangesTab({ changes: { since, parts, settings }, digest, onPart }: Props) {
  const [chosen, setChosen] = useState<string>();
  const selected =
    parts.find(({ key }) => key === chosen) ?? parts.find(({ kind }) => kind === 'edited') ?? parts.find(isRealChange);
  return (
    <div class="split">
      <div class="layers changes">
        {settings.map((setting) => (
          <p key={setting}>{setting}</p>
        ))}
        {!parts.some(isRealChange) && <p class="muted">The parts are the same as in {since}.</p>}
        <ChangeRows parts={parts} selected={selected?.key} onSelect={setChosen} />
        <div class="row total">
          <b class="grow">In all</b>
          <b class="number tokens">{signed(parts.reduce((sum, { delta }) => sum + delta, 0))}</b>
        </div>
      </div>
      {selected && <ChangeDetail key={selected.key} change={selected} since={since} digest={digest} onPart={onPart} />}
    </div>
  );
}

export const isRealChange = ({ kind }: Change): boolean => kind !== 'recounted';

const wordsFor = ({ kind, to }: Change) => (kind === 'edited' && to !== undefined ? 'edited, moved' : kind);

function explanationOf({ kind, to, layer }: Change, since: string): string {
  switch (kind) {
    case 'added':
      return `It is new since ${since}.`;
    case 'removed':
      return `This is its text in ${since}.`;
    case 'edited':
      return `Struck text was removed since ${since}, and underlined text was added.${to === undefined ? '' : ' It has moved too.'}`;
    case 'moved':
      return `It has the same text as in ${since}, in another place.`;
    case 'recounted':
      return layer === 'framing'
        ? 'This follows from the other changes.'
        : 'Its text is the same, and it is counted differently.';
  }
}

function ChangeDetail({ change, since, digest, onPart }: Omit<Props, 'changes'> & { change: Change; since: string }) {
  const { key, kind, label, layer } = change;
  const target = { key, kind: kind === 'edited' ? 'diff' : kind === 'removed' ? 'removed' : 'part' } as const;
  return (
    <section class="detail" aria-label="Selected change">
      <div class="detail-head">
        <div class="line wrap">
          <h2 class="clip grow" title={label}>
            {label}
          </h2>
          {kind !== 'removed' && <LinkButton onClick={() => onPart(key)}>Show in Layers</LinkButton>}
        </div>
        <span class="muted">
          {layerTitles[layer]} · {explanationOf(change, since)}
        </span>
      </div>
      <TextView target={target} digest={`${digest} ${since}`} />
    </section>
  );
}

interface RowsProps {
  parts: readonly Change[];
  selected?: string;
  onSelect: (key: string) => void;
}

/** The parts that were only counted differently come last, so that the rows add up and do not hide the rest. */
export function ChangeRows({ parts, selected, onSelect }: RowsProps) {
  const [limit, setLimit] = useState(rowsAtOnce);
  const ordered = [...parts.filter(isRealChange), ...parts.filter((change) => !isRealChange(change))];
  return (
    <>
      {ordered.slice(0, limit).map((change) => (
        <div key={change.key} class={`row change ${change.kind}${change.key === selected ? ' selected' : ''}`}>
          <span class="change-kind">{wordsFor(change)}</span>
          <button
            type="button"
            class="name line"
            aria-current={change.key === selected}
            onClick={() => onSelect(change.key)}
          >
            <Swatch layer={change.layer} />
            <span class="label clip">{change.label}</span>
            <span class="muted clip">{layerTitles[change.layer]}</span>
          </button>
          <span class="number tokens">{signed(change.delta)}</span>
        </div>
      ))}
      {ordered.length > limit && (
        <div class="row">
          <LinkButton onClick={() => setLimit(limit + 5 * rowsAtOnce)}>
            Show more of the other {figure(ordered.length - limit)}
          </LinkButton>
        </div>
      )}
    </>
  );
}

import { Fragment } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { layerMeanings, layerTarget } from '../../../src/shared/layers';
import { figure, share, sharesOf, signed } from '../../../src/shared/numbers';
import { unexplainedInWords } from '../../../src/shared/report-words';
import { trimRemark } from '../../../src/shared/trims';
import type { LayerRow, PartRow, RequestView } from '../../../src/views/screens/inspector';
import { Icon, LinkButton } from '../../controls/controls';
import { Swatch } from '../../shared/layer-bar';
import { CostCell } from './part-cost';
import { PartDetail } from './part-detail';
import { PartSwitch, PartTokens } from './part-switch';
import { onRowKey } from './row-keys';

const rowsAtOnce = 40;
const closedAtFirst: readonly string[] = ['tools', 'examples', 'conversation', 'framing'];

interface Props {
  request: RequestView;
  selected: string | undefined;
  onSelect: (key: string) => void;
}

export function LayersTab({ request, selected, marked, onSelect }: Props & { marked?: string }) {
  const parts = request.layers.flatMap((layer) => layer.parts);
  const newest = parts.findLast(({ change, layer }) => change?.kind === 'added' && layer === 'toolResults');
  const part = parts.find(({ key }) => key === selected) ?? newest ?? parts[0];
  const layer = request.layers.find((each) => each.layer === part?.layer);
  const shares = sharesOf(request.layers.map(({ tokens }) => tokens));
  const [editedKey, setEditedKey] = useState<string>();
  const isEditing = !!part?.editable && part.key === editedKey;
  const setEditing = (on: boolean) => setEditedKey(on && part?.editable ? part.key : undefined);
  useLayoutEffect(() => setEditedKey(undefined), [part?.key]);
  return (
    <div class={isEditing ? 'split editing' : 'split'}>
      <div class="layers" onKeyDown={(event) => onRowKey(event, () => setEditing(true))}>
        {request.layers.map((each, index) => (
          <Layer
            key={each.layer}
            layer={each}
            percent={shares[index]}
            request={request}
            selected={part?.key}
            onSelect={onSelect}
          />
        ))}
        {request.unexplained && <Unexplained {...request.unexplained} />}
      </div>
      {part && layer && (
        <PartDetail
          key={part.key}
          part={part}
          layerTitle={layer.title}
          request={request}
          marked={marked}
          editing={isEditing}
          setEditing={setEditing}
        />
      )}
    </div>
  );
}

/** It stands beside the layers, and is no part of their total. */
function Unexplained({ tokens, lacks }: NonNullable<RequestView['unexplained']>) {
  return (
    <section class="unexplained" aria-label="Unexplained">
      <div class="line">
        <b class="grow">Unexplained</b>
        <b class="number">{signed(tokens)}</b>
      </div>
      <p class="muted">{unexplainedInWords(lacks)}</p>
    </section>
  );
}

function Layer({ layer, percent, request, selected, onSelect }: Props & { layer: LayerRow; percent?: string }) {
  const { title, tokens, delta, parts } = layer;
  const [open, setOpen] = useState(!closedAtFirst.includes(layer.layer));
  const [limit, setLimit] = useState(rowsAtOnce);
  const selectedIndex = parts.findIndex(({ key }) => key === selected);
  useLayoutEffect(() => {
    if (selectedIndex >= 0) setOpen(true);
  }, [selected, selectedIndex]);
  const leftOut = parts.filter((part) => part.leftOut).length;
  // A set that is off is one row.
  const sentGroups = new Set(parts.flatMap(({ group, leftOut }) => (leftOut ? [] : [group?.id])));
  const rows = parts.filter(
    ({ group, key }, index) =>
      !group || sentGroups.has(group.id) || key === selected || group.id !== parts[index - 1]?.group?.id,
  );
  const shown = rows.filter(({ key }, index) => index < limit || key === selected);
  return (
    <section aria-label={title}>
      <div class="row layer">
        <PartSwitch
          label={`the layer ${title}`}
          target={layerTarget(layer.layer)}
          parts={parts}
          live={request.live}
          isInRow
        />
        <button
          type="button"
          class="name line"
          title={layerMeanings[layer.layer]}
          aria-expanded={open}
          tabIndex={!open && selectedIndex >= 0 ? 0 : -1}
          onClick={() => setOpen(!open)}
        >
          <Icon name={open ? 'chevron-down' : 'chevron-right'} />
          <Swatch layer={layer.layer} />
          <span class="label">{title}</span>
          <span class="muted clip">
            {[...new Set(parts.map(({ author }) => author))].join(', ') + (leftOut ? ` · ${leftOut} left out` : '')}
          </span>
        </button>
        <span class="number delta">{delta !== 0 && signed(delta)}</span>
        <span class="number tokens">
          {figure(tokens)}
          {parts.some(({ uncounted }) => uncounted) && '+'}
        </span>
        <span class="number share muted">{percent}</span>
        <CostCell tokens={tokens} request={request} />
      </div>
      {open &&
        shown.map((part, index) => (
          <Fragment key={part.key}>
            {part.group && shown.findIndex(({ group }) => group?.id === part.group?.id) === index && (
              <Group group={part.group} parts={parts} request={request} onSelect={onSelect} />
            )}
            {(!part.group || sentGroups.has(part.group.id) || part.key === selected) && (
              <Part part={part} request={request} selected={selected} onSelect={onSelect} />
            )}
            {part.trimmed && !part.leftOut && <div class="trim-remark muted">{trimRemark(part.trimmed)}</div>}
          </Fragment>
        ))}
      {open && rows.length > shown.length && (
        <div class="row part">
          <LinkButton onClick={() => setLimit(limit + 5 * rowsAtOnce)}>
            Show more of the other {figure(rows.length - shown.length)}
          </LinkButton>
        </div>
      )}
    </section>
  );
}

function Group({
  group,
  parts,
  request,
  onSelect,
}: Omit<Props, 'selected'> & { group: NonNullable<PartRow['group']>; parts: readonly PartRow[] }) {
  const own = parts.filter((part) => part.group?.id === group.id);
  const tokens = own.reduce((sum, part) => sum + part.tokens, 0);
  const leftOut = own.every((part) => part.leftOut) ? own[0]?.leftOut?.text : undefined;
  return (
    <div class={`row part${leftOut ? ' left-out' : ''}`}>
      <PartSwitch label={`the set ${group.label}`} target={group.id} parts={own} live={request.live} isInRow />
      <button type="button" class="name line" tabIndex={-1} onClick={() => own[0] && onSelect(own[0].key)}>
        <span class="label clip">{group.label}</span>
        <span class="muted clip">{leftOut ? `left out: ${leftOut}` : `a set of ${own.length / 2}`}</span>
      </button>
      <span class="number tokens">{!leftOut && figure(tokens)}</span>
      <span class="number share muted">{!leftOut && share(tokens, request.tokens)}</span>
      <CostCell tokens={leftOut ? undefined : tokens} request={request} />
    </div>
  );
}

function Part({ part, request, selected, onSelect }: Props & { part: PartRow }) {
  const { key, label, leftOut, role, notes = [], change } = part;
  const row = useRef<HTMLDivElement>(null);
  const current = key === selected;
  useLayoutEffect(() => {
    const list = row.current?.closest('.layers');
    if (!current || !list) return undefined;
    const observer = new ResizeObserver(() => row.current?.scrollIntoView({ block: 'nearest' }));
    observer.observe(list);
    return () => observer.disconnect();
  }, [current]);
  const counted = !leftOut && (!part.uncounted || part.tokens > 0);
  // A score only ranks, so the best of some poor matches has 1.00. Beside a reason it would read as a denial of it.
  const remarks = (
    leftOut
      ? [`left out: ${leftOut.text}`]
      : [
          part.pinned && 'pinned',
          part.uncounted && 'not counted',
          request.origins?.[key]?.[0]?.place.replace(/.*\//, '') ??
            part.match?.score.toFixed(2) ??
            (role && `role: ${role}`),
          part.match?.matched.join(', '),
          ...notes,
          part.edited && !part.trimmed && 'edited',
          part.placeholder && 'left out, with a placeholder',
        ]
  )
    .filter(Boolean)
    .join(' · ');
  return (
    <div
      ref={row}
      class={`row part${part.group ? ' grouped' : ''}${current ? ' selected' : ''}${leftOut ? ' left-out' : ''}`}
    >
      <PartSwitch label={label} target={key} parts={[part]} live={request.live} isInRow />
      <button
        type="button"
        class="name line"
        title={`${label}\n${remarks}`}
        aria-current={current}
        tabIndex={current ? 0 : -1}
        onClick={() => onSelect(key)}
      >
        {part.pinned && <Icon name="pinned" />}
        <span class="label clip">{label}</span>
        <span class="muted clip">{remarks}</span>
      </button>
      <span class="number delta">{change?.kind === 'added' ? 'new' : change?.delta ? signed(change.delta) : ''}</span>
      <PartTokens part={part} />
      <span class="number share muted">{counted && share(part.tokens, request.tokens)}</span>
      <CostCell tokens={counted ? part.tokens : undefined} request={request} />
    </div>
  );
}

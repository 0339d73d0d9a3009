import { Fragment } from 'preact';
import { useState } from 'preact/hooks';
import { figure, share } from '../../../src/shared/numbers';
import { trimRemark } from '../../../src/shared/trims';
import type { OriginRow, PartRow, RequestView } from '../../../src/views/screens/inspector';
import { LinkButton } from '../../controls/controls';
import { post } from '../../shared/host';
import { TextView } from '../text-view';
import { DailyCost, inputCost } from './part-cost';
import { editPart, PartEditor } from './part-editor';

interface Props {
  part: PartRow;
  layerTitle: string;
  request: RequestView;
  marked?: string;
  editing: boolean;
  setEditing: (on: boolean) => void;
}

export function PartDetail({ part, layerTitle, request, marked, editing, setEditing }: Props) {
  const { key, label, author, role, path, tokens, leftOut, uncounted, notes = [] } = part;
  const origin = request.origins?.[key];
  const [boundaries, setBoundaries] = useState(false);
  const hasTokens =
    !request.exported &&
    path !== undefined &&
    !uncounted &&
    part.tokens > 0 &&
    !part.isImage &&
    part.billedTokens === undefined;
  const cost = uncounted ? undefined : inputCost(part.spared ?? tokens, request);
  const size = uncounted
    ? 'cannot be counted'
    : `${figure(tokens)} ${tokens === 1 ? 'token' : 'tokens'}, ${share(tokens, request.tokens)}`;
  const facts = [
    layerTitle,
    author && `by ${author}`,
    part.pinned && 'pinned',
    ...notes,
    part.trimmed ? trimRemark(part.trimmed) : part.edited && 'edited',
    part.placeholder && 'left out, but the request needs a placeholder here',
    leftOut ? `left out: ${leftOut.text}` : size,
    role && `role: ${role}`,
    path,
  ];
  return (
    <section class="detail" aria-label="Selected part">
      <div class="detail-head">
        <div class="line wrap">
          <h2 class="clip grow" title={label}>
            {label}
          </h2>
          {part.editable && !editing && <LinkButton onClick={() => setEditing(true)}>Edit</LinkButton>}
          {request.live && part.edited && <LinkButton onClick={() => editPart(key, undefined)}>Restore</LinkButton>}
          {part.pinnable && (
            <LinkButton
              title="A pinned part survives every compaction as it is"
              onClick={() => post({ type: 'choose', choice: { kind: 'pin', target: key, on: !part.pinned } })}
            >
              {part.pinned ? 'Unpin' : part.compacted ? 'Pin to bring it back' : 'Pin'}
            </LinkButton>
          )}
          {part.source && (
            <LinkButton onClick={() => post({ type: 'openSource', part: key })}>Open the file</LinkButton>
          )}
          {hasTokens && (
            <LinkButton onClick={() => setBoundaries(!boundaries)}>
              {boundaries ? 'Hide tokens' : 'Show tokens'}
            </LinkButton>
          )}
          {path && <LinkButton onClick={() => post({ type: 'copy', target: { kind: 'part', key } })}>Copy</LinkButton>}
        </div>
        <span class="muted facts">{facts.filter(Boolean).join(' · ')}</span>
        {origin && <Places part={key} origin={origin} />}
        {part.match && <Match match={part.match} />}
      </div>
      {editing ? (
        <PartEditor part={part} onDone={() => setEditing(false)} />
      ) : (
        <TextView
          target={{ kind: boundaries && hasTokens ? 'tokens' : 'part', key }}
          marked={marked}
          digest={request.digest + JSON.stringify(origin)}
        />
      )}
      {!!cost && !editing && <DailyCost cost={cost} />}
    </section>
  );
}

const mostPlacesAtFirst = 4;

function Places({ part, origin }: { part: string; origin: readonly OriginRow[] }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? origin : origin.slice(0, mostPlacesAtFirst);
  return (
    <div class="line wrap places">
      <span class="muted">Written at</span>
      {shown.map(({ place, isCopy }, index) => (
        <Fragment key={place}>
          {isCopy && !shown[index - 1]?.isCopy && <span class="muted">and the same text is at</span>}
          <LinkButton title="Open this line" onClick={() => post({ type: 'openOrigin', part, place: index })}>
            {place}
          </LinkButton>
        </Fragment>
      ))}
      {shown.length < origin.length && (
        <LinkButton onClick={() => setShowsAll(true)}>{origin.length - shown.length} more</LinkButton>
      )}
      <span class="muted">
        Click any text for its line. <span class="filled">Marked text</span> was filled in.
      </span>
    </div>
  );
}

function Match({ match: { score, words, meaning, matched } }: { match: NonNullable<PartRow['match']> }) {
  return (
    <div
      class="match"
      title="The score fuses the other two. It ranks this question’s matches, and the closest scores high even if it is poor. By words is BM25, and by meaning a cosine."
    >
      Score {score.toFixed(2)}, relative to the closest match · by words {words.toFixed(1)}
      {meaning !== undefined && ` · by meaning ${meaning.toFixed(2)}`} ·{' '}
      {matched.length ? 'matched ' : 'no word matched'}
      {matched.map((word) => (
        <Fragment key={word}>
          <mark>{word}</mark>{' '}
        </Fragment>
      ))}
    </div>
  );
}

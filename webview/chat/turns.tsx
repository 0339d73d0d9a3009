import { useState } from 'preact/hooks';
import type { HostMessage } from '../../src/views/protocol';
import type { ChatTurn } from '../../src/views/screens/chat';
import { Icon, IconButton } from '../controls/controls';
import { post, useHostMessage } from '../shared/host';
import { Notices } from '../shared/notices';
import { Chips, FoundChip } from './chips';
import { Outputs } from './outputs';

export function Question({ turn, idle }: { turn: Extract<ChatTurn, { kind: 'user' }>; idle: boolean }) {
  return (
    <section class={classOf('question', turn)} aria-label={turn.note ? 'Your note' : 'Your message'}>
      {turn.note && <span class="muted">Note</span>}
      <div class="question-text">{turn.text}</div>
      {turn.edited && <span class="muted">The model reads your edited version.</span>}
      <Chips chips={turn.chips}>{turn.found && <FoundChip found={turn.found} />}</Chips>
      {turn.compacted && <span class="muted">Not sent: {turn.compacted}.</span>}
      <div class="turn-actions">
        <Pin turn={turn} />
        {turn.answered && (
          <IconButton
            icon="bookmark"
            title="Save as example"
            onClick={() => post({ type: 'saveExample', question: turn.id })}
          />
        )}
        {idle && (
          <IconButton
            icon="edit"
            title="Edit and resend"
            onClick={() => post({ type: 'rewrite', question: turn.id })}
          />
        )}
      </div>
    </section>
  );
}

export function Answer({ turn, streaming }: { turn: Extract<ChatTurn, { kind: 'model' }>; streaming: boolean }) {
  return (
    <section class={classOf('answer', turn)} aria-label={`Round ${turn.round}`}>
      {streaming && !turn.outputs.length ? <Streaming /> : <Outputs outputs={turn.outputs} unsent={turn.unsent} />}
      <Notices notices={turn.notices} />
      {turn.annotation && (
        <span class="line muted">
          <Icon name="note" /> {turn.annotation}
        </span>
      )}
      {!streaming && (
        <div class="turn-actions">
          <Pin turn={turn} />
          <IconButton
            icon="layers"
            title={`Show round ${turn.round} in the inspector`}
            onClick={() => post({ type: 'reveal', round: turn.id })}
          />
        </div>
      )}
    </section>
  );
}

const classOf = (name: string, { compacted, pinned }: ChatTurn) =>
  `${name} turn${compacted ? ' compacted' : ''}${pinned ? ' pinned' : ''}`;

function Pin({ turn: { id, pinned, compacted } }: { turn: ChatTurn }) {
  const title = pinned ? 'Unpin' : compacted ? 'Pin to bring it back' : 'Pin, so that no compaction removes it';
  return (
    <IconButton
      icon={pinned ? 'pinned' : 'pin'}
      title={title}
      onClick={() => post({ type: 'choose', choice: { kind: 'pin', target: id, on: !pinned } })}
    />
  );
}

function Streaming() {
  const [progress, setProgress] = useState<Extract<HostMessage, { type: 'progress' }>>();
  useHostMessage('progress', setProgress);
  return (
    <>
      <Outputs outputs={progress?.outputs ?? []} />
      {progress?.retrying && <Notices notices={[{ severity: 'warning', message: progress.retrying }]} />}
      <span class="line muted" role="status">
        <Icon name="loading" spin /> {progress?.outputs.length ? 'Replying…' : 'Waiting for the model…'}
      </span>
    </>
  );
}

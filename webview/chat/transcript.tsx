import { useState } from 'preact/hooks';
import type { ChatTurn, ChatView, HostMessage } from '../../src/protocol';
import { Button, Icon, IconButton, LinkButton } from '../controls/controls';
import { SendButtons } from '../shared/decision-buttons';
import { act, post, useHostMessage } from '../shared/host';
import { LayerBar } from '../shared/layer-bar';
import { Notices } from '../shared/notices';
import { dollars, figure } from '../shared/numbers';
import { CallQuestion } from './call-question';
import { Chips, FoundChip } from './chips';
import { Outputs } from './outputs';

const followUps = {
  regenerate: { label: 'Regenerate', icon: 'refresh', action: 'regenerate' },
  retry: { label: 'Try again', icon: 'refresh', action: 'resume' },
  continue: { label: 'Continue', icon: 'debug-continue', action: 'resume' },
} as const;

export function Transcript({ view }: { view: ChatView }) {
  const { turns, phase, decision, notices } = view;
  const followUp = view.followUp && followUps[view.followUp];
  const last = turns.at(-1);
  return (
    <>
      {!turns.length && !view.rewriting && <Welcome />}
      {turns.map((turn) =>
        turn.kind === 'user' ? (
          <Question key={turn.id} turn={turn} idle={phase === 'idle'} />
        ) : (
          <section key={turn.id} class="answer" aria-label={`Round ${turn.round}`}>
            {turn === last && phase === 'replying' && !turn.outputs.length ? (
              <Streaming />
            ) : (
              <Outputs outputs={turn.outputs} unsent={turn.unsent} />
            )}
            <Notices notices={turn.notices} />
          </section>
        ),
      )}
      {view.question && <CallQuestion key={view.question.id} question={view.question} />}
      {followUp && last && (
        <div class="line follow-up">
          <LinkButton onClick={() => act(followUp.action)}>
            <Icon name={followUp.icon} /> {followUp.label}
          </LinkButton>
          {view.canRestoreAnswer && (
            <LinkButton onClick={() => act('restoreAnswer')}>
              <Icon name="discard" /> Back to the earlier answer
            </LinkButton>
          )}
          {last.kind === 'model' && (
            <LinkButton onClick={() => post({ type: 'reveal', round: last.id })}>
              <Icon name="layers" /> Inspect round {last.round}
            </LinkButton>
          )}
        </div>
      )}
      {view.working && (
        <span class="line muted" role="status">
          <Icon name="loading" spin /> {view.working}
          <LinkButton onClick={() => act('cancelSide')}>Cancel</LinkButton>
        </span>
      )}
      {decision?.held ? (
        <section class="hold" aria-label="Held request">
          <h2 aria-live="polite">{decision.side?.title ?? `Round ${decision.round}`} is waiting for you</h2>
          {view.meter && !decision.side && (
            <>
              <span class="muted">
                {figure(view.meter.tokens)} tokens, {view.meter.accuracy}
                {view.meter.cost !== undefined && ` · ${dollars(view.meter.cost)}`}
              </span>
              <LayerBar layers={view.meter.layers} />
            </>
          )}
          <Notices notices={notices} />
          <div class="line wrap">
            <SendButtons decision={decision} label="Send" />
            <Button onClick={() => act('inspect')}>Inspect</Button>
            {decision.canAnswerByHand && !decision.canSend && (
              <Button onClick={() => post({ type: 'reveal', answer: true })}>Answer it myself</Button>
            )}
            {phase !== 'idle' && <Button onClick={() => act('stop')}>Stop</Button>}
          </div>
        </section>
      ) : (
        <Notices notices={notices} />
      )}
    </>
  );
}

function Welcome() {
  return (
    <div class="welcome">
      <h2>See the prompt before it is sent</h2>
      <p class="muted">
        Ask below, and type @ to attach files. The inspector shows all that the model will read, and lets you change it.
      </p>
      <Button onClick={() => act('inspect')}>Inspect Prompt</Button>
    </div>
  );
}

function Question({ turn, idle }: { turn: Extract<ChatTurn, { kind: 'user' }>; idle: boolean }) {
  return (
    <section class="question" aria-label={turn.note ? 'Your note' : 'Your message'}>
      {turn.note && <span class="muted">Note</span>}
      <div class="question-text">{turn.text}</div>
      {turn.edited && <span class="muted">The model reads your edited version.</span>}
      <Chips chips={turn.chips}>{turn.found && <FoundChip found={turn.found} />}</Chips>
      <div class="question-actions">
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

import { Fragment } from 'preact';
import { dollars, figure } from '../../src/shared/numbers';
import type { ChatView } from '../../src/views/screens/chat';
import { Icon, LinkButton } from '../controls/controls';
import { DecisionButtons } from '../shared/decision-buttons';
import { Findings } from '../shared/findings';
import { act, post } from '../shared/host';
import { LayerBar } from '../shared/layer-bar';
import { Notices } from '../shared/notices';
import { CallQuestion } from './call-question';
import { Outputs } from './outputs';
import { Answer, Question } from './turns';
import { Welcome } from './welcome';

const followUps = {
  regenerate: { label: 'Regenerate', icon: 'refresh', action: 'regenerate' },
  retry: { label: 'Try again', icon: 'refresh', action: 'resume' },
  continue: { label: 'Continue', icon: 'debug-continue', action: 'resume' },
} as const;

export function Transcript({ view }: { view: ChatView }) {
  const { turns, phase, decision, notices } = view;
  const followUp = view.followUp && followUps[view.followUp];
  const last = turns.at(-1);
  const notes = (
    <>
      <Findings findings={view.findings} worstOnly={3} onPart={(part) => post({ type: 'reveal', part })} />
      <Notices notices={notices} />
    </>
  );
  return (
    <>
      {!turns.length && !view.rewriting && <Welcome />}
      {view.earlier > 0 && (
        <LinkButton onClick={() => post({ type: 'showEarlier' })}>
          Show earlier turns ({figure(view.earlier)} more)
        </LinkButton>
      )}
      {turns.map((turn) => (
        <Fragment key={turn.id}>
          <ReplacedWrites view={view} before={turn.id} />
          {turn.kind === 'user' ? (
            <Question turn={turn} idle={phase === 'idle'} />
          ) : (
            <Answer turn={turn} streaming={turn === last && phase === 'replying'} />
          )}
          {turn.marks.map(({ choice, text }) => (
            <div key={choice} class="line compaction muted" role="note">
              <Icon name="fold" />
              <span class="grow">{text}</span>
              <LinkButton onClick={() => post({ type: 'undoChoice', choice })}>Undo</LinkButton>
            </div>
          ))}
        </Fragment>
      ))}
      <ReplacedWrites view={view} />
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
          <div class="line">
            <h2 class="grow" aria-live="polite">
              {decision.side?.title ?? `Round ${decision.round}`} is waiting for you
            </h2>
            <LinkButton onClick={() => act('inspect')}>Inspect</LinkButton>
          </div>
          {view.meter && !decision.side && (
            <>
              <span class="muted">
                {figure(view.meter.tokens)} tokens, {view.meter.accuracy}
                {view.meter.cost !== undefined && ` · ${dollars(view.meter.cost)}`}
              </span>
              <LayerBar layers={view.meter.layers} />
            </>
          )}
          {notes}
          <div class="line wrap">
            <DecisionButtons decision={decision} onAnswerByHand={() => post({ type: 'reveal', answer: true })} />
          </div>
        </section>
      ) : (
        notes
      )}
    </>
  );
}

function ReplacedWrites({ view, before }: { view: ChatView; before?: string }) {
  const calls = view.replacedWrites.find((each) => each.before === before)?.calls;
  if (!calls) return null;
  return (
    <section class="answer replaced" aria-label="File changes of a replaced answer">
      <span class="muted">A replaced answer made these changes. They stay in your files unless you undo them.</span>
      <Outputs outputs={calls} />
    </section>
  );
}

import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { figure } from '../../../src/shared/numbers';
import type { MethodView, ReviewView } from '../../../src/views/screens/inspector';
import { Button, Icon, IconButton, LinkButton } from '../../controls/controls';
import { act, post } from '../../shared/host';
import { Swatch } from '../../shared/layer-bar';
import { Notices } from '../../shared/notices';

const fewRows = 40;

interface Props {
  method: MethodView;
  review: ReviewView;
  onPart: (key: string) => void;
  /** The button that accepts it. */
  children: ComponentChildren;
}

export function MethodDetail({ method, review, onPart, children }: Props) {
  const { gone, obstacle, recalls, needsSummary } = method;
  const [all, setAll] = useState(false);
  const summarises = method.id === 'summarise' && (needsSummary || review.summary);
  return (
    <>
      {obstacle && <Notices notices={[{ severity: 'warning', message: obstacle }]} />}
      {summarises && <Summary review={review} />}
      <div class="line wrap">
        {children}
        <span class="muted">The log keeps everything, and the chat gets a mark with Undo.</span>
      </div>
      <div class="columns">
        <section aria-label="What goes">
          <h3>What goes</h3>
          {!gone.length && <p class="muted">Nothing, at this budget.</p>}
          {gone.slice(0, all ? undefined : fewRows).map(({ key, layer, label, tokens }) => (
            <div key={key} class="row">
              <button type="button" class="name line" onClick={() => onPart(key)}>
                <Swatch layer={layer} />
                <span class="clip">{label}</span>
              </button>
              <span class="number tokens">{figure(tokens)}</span>
              <IconButton
                icon="pin"
                title={`Pin ${label}`}
                onClick={() => post({ type: 'choose', choice: { kind: 'pin', target: key, on: true } })}
              />
            </div>
          ))}
          {!all && gone.length > fewRows && (
            <LinkButton onClick={() => setAll(true)}>Show all {figure(gone.length)}</LinkButton>
          )}
        </section>
        <div>
          {recalls.length > 0 && <Recalls recalls={recalls} />}
          {!needsSummary && gone.length > 0 && <Lost lost={method.lost} kept={review.kept} />}
        </div>
      </div>
    </>
  );
}

function Lost({ lost, kept }: Pick<MethodView, 'lost'> & Pick<ReviewView, 'kept'>) {
  const [all, setAll] = useState(false);
  const keep = (sentences: readonly string[]) => post({ type: 'review', kept: [...sentences] });
  return (
    <section aria-label="What is lost">
      <h3>What is lost</h3>
      <p class="muted">
        {lost.length ? 'Click one to keep its sentence.' : 'No path, name, number or error text.'} This check compares
        words, not meaning.
      </p>
      {kept.map((sentence) => (
        <div key={sentence} class="line">
          <Icon name="check" />
          <span class="grow">{sentence}</span>
          <IconButton
            icon="close"
            title="Do not keep it"
            onClick={() => keep(kept.filter((each) => each !== sentence))}
          />
        </div>
      ))}
      <div class="facts">
        {lost.slice(0, all ? undefined : fewRows).map(({ text, sentence }) => (
          <button
            key={text}
            type="button"
            class="fact clip"
            title={`Keep: ${sentence}`}
            onClick={() => keep([...kept, sentence])}
          >
            {text}
          </button>
        ))}
        {!all && lost.length > fewRows && <LinkButton onClick={() => setAll(true)}>Show more</LinkButton>}
      </div>
    </section>
  );
}

function Recalls({ recalls }: Pick<MethodView, 'recalls'>) {
  return (
    <section aria-label="Scores">
      <h3>Scores for the latest question</h3>
      {recalls.map(({ key, label, match, leftOut }) => (
        <div key={key} class="row" title={leftOut?.text}>
          <span class="number">{match?.score.toFixed(2)}</span>
          <span class="clip grow">{label}</span>
          <span class={leftOut ? 'number muted' : 'number'}>{leftOut?.text ?? 'comes back'}</span>
        </div>
      ))}
    </section>
  );
}

function Summary({ review: { summary, summarising, problem } }: { review: ReviewView }) {
  const [steer, setSteer] = useState('');
  return (
    <section class="writing" aria-label="Summary">
      {problem && <Notices notices={[{ severity: 'error', message: problem }]} />}
      {summary && <SummaryText text={summary.text} />}
      {!!summary?.invented.length && (
        <Notices
          notices={[
            {
              severity: 'warning',
              message: `Not in the original: ${summary.invented.map(({ text }) => text).join(', ')}`,
            },
          ]}
        />
      )}
      {summarising ? (
        <span class="line muted" role="status">
          <Icon name="loading" spin /> Summarising… <LinkButton onClick={() => act('cancelSide')}>Cancel</LinkButton>
        </span>
      ) : (
        <div class="line wrap">
          <input
            class="field grow"
            aria-label="Steer the summary"
            placeholder="What must it keep? (optional)"
            value={steer}
            onInput={(event) => setSteer(event.currentTarget.value)}
          />
          <Button onClick={() => post({ type: 'summarise', steer })}>
            {summary ? 'Write it again…' : 'Write the summary…'}
          </Button>
          {summary && <Button onClick={() => post({ type: 'editSummary', text: '' })}>Reject</Button>}
        </div>
      )}
    </section>
  );
}

/** It keeps its own text, so that the host's echo cannot overwrite typing. */
function SummaryText({ text }: { text: string }) {
  const [typed, setTyped] = useState(text);
  const onInput = ({ currentTarget: { value } }: { currentTarget: HTMLTextAreaElement }) => {
    setTyped(value);
    if (value.trim()) post({ type: 'editSummary', text: value });
  };
  return (
    <textarea
      class="field"
      aria-label="Text of the summary"
      value={typed}
      onInput={onInput}
      onBlur={() => typed.trim() || setTyped(text)}
    />
  );
}

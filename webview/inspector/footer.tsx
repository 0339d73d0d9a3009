import { useLayoutEffect, useState } from 'preact/hooks';
import { byteSize } from '../../src/shared/numbers';
import type { InspectorView, RoundVerb } from '../../src/views/screens/inspector';
import { Button, LinkButton } from '../controls/controls';
import { Menu } from '../controls/menu';
import { DecisionButtons } from '../shared/decision-buttons';
import { act, decide, post, stop, useHostMessage } from '../shared/host';
import { Picker } from '../shared/picker';
import { BatchProgress, HeldBatch } from './experiments/batch-footer';
import { focusSelection } from './focus';
import { HandReplyForm } from './hand-reply';

const verbWords: Record<RoundVerb, { label: string; title?: string }> = {
  tryAgain: {
    label: 'Try again',
    title: 'Send this round again, with changes or to another model. The chat stays as it is',
  },
  continue: { label: 'Continue from here', title: 'Go on with this history in the Context Inspector chat' },
  deleteExperiment: { label: 'Delete…', title: 'Delete this experiment' },
  fork: { label: 'Fork here', title: 'Open a new chat that is held at this round' },
  compare: { label: 'Compare…' },
  annotate: { label: 'Annotate…' },
  report: { label: 'Cost report', title: 'See what this chat’s tokens were spent on' },
  export: { label: 'Export…', title: 'Export the whole chat' },
};

export function Footer({
  view: { decision, running, request, rounds, selected, tools, verbs, heading, batchProgress, copyOf, hold, files },
  onBatchSent,
}: {
  view: InspectorView;
  onBatchSent: () => void;
}) {
  const next = rounds.find(({ id }) => id === undefined);
  // The form belongs to one round, and stays while that round's request is changed.
  const [answering, setAnswering] = useState<number>();
  const [asked, setAsked] = useState(0);
  useHostMessage('answerByHand', () => setAsked(asked + 1));
  useLayoutEffect(() => setAnswering(asked ? decision?.round : undefined), [asked]);
  if (decision?.canAnswerByHand && answering === decision.round) {
    return (
      <HandReplyForm
        key={answering}
        decision={decision}
        callable={tools?.callable ?? []}
        onClose={() => setAnswering(undefined)}
      />
    );
  }
  if (batchProgress) return <BatchProgress progress={batchProgress} />;
  if (decision?.batch)
    return <HeldBatch key={decision.batch.purpose} decision={decision} batch={decision.batch} onSent={onBatchSent} />;
  const [first] = verbs ?? [];
  const offered = selected
    ? verbs?.map((verb) => ({ ...verbWords[verb], onClick: () => decide({ type: 'round', round: selected, verb }) }))
    : undefined;
  // Trying again is what a sent round is most often looked at for, so it is not put away in the menu.
  const tryAgain = first === 'tryAgain' ? offered?.shift() : undefined;
  return (
    <footer class="line wrap">
      {decision && (
        <DecisionButtons
          decision={decision}
          onAnswerByHand={() => setAnswering(decision.round)}
          onSent={focusSelection}
        />
      )}
      {running && !decision?.held && <Button onClick={stop}>Stop</Button>}
      {copyOf && (
        <Button title="Send this copy to a model of yours" onClick={() => post({ type: 'tryCopy', round: copyOf })}>
          Try again
        </Button>
      )}
      {tryAgain && (
        <Button title={tryAgain.title} onClick={tryAgain.onClick}>
          {tryAgain.label}
        </Button>
      )}
      {offered && <Menu label="More" items={offered} />}
      {decision?.empty && !decision.held && (
        <LinkButton onClick={() => act('openChat')}>Write a message in the chat</LinkButton>
      )}
      {decision?.captured && (
        <span class="muted">
          {decision.canSend ? decision.captured.howLongItWaits : 'Redact the secret or allow it first.'}
        </span>
      )}
      {selected && request?.byHand && <span class="muted">You answered this round. It was not sent.</span>}
      {selected && next && (
        <LinkButton onClick={() => post({ type: 'selectRound' })}>
          Go to {running || heading ? next.title.toLowerCase() : 'the draft'}
        </LinkButton>
      )}
      {request && (
        <span class="muted clip destination" title={`${request.url}\nsha256 ${request.digest}`}>
          {request.url ? `POST ${request.url.replace(/^https:\/\//, '')}` : request.format} · {byteSize(request.bytes)}{' '}
          {request.digest && `· sha256 ${request.digest.slice(0, 8)}`}
        </span>
      )}
      {hold && !files && <HoldControl {...hold} />}
    </footer>
  );
}

function HoldControl({ label, action }: NonNullable<InspectorView['hold']>) {
  if (!action) return <span class="muted fixed-hold">{label}</span>;
  return <Picker label={label} title="Choose when to hold" onClick={() => act(action)} />;
}

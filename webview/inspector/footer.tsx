import type { InspectorView } from '../../src/protocol';
import { Button, LinkButton } from '../controls/controls';
import { SendButtons } from '../shared/decision-buttons';
import { act, post } from '../shared/host';
import { byteSize } from '../shared/numbers';

export function Footer({ view: { decision, running, request, rounds, selected } }: { view: InspectorView }) {
  const next = rounds.find(({ id }) => id === undefined);
  return (
    <footer class="line wrap">
      {decision && <SendButtons decision={decision} label="Send this round" />}
      {decision?.empty && !decision.held && (
        <LinkButton onClick={() => act('openChat')}>Write a message in the chat</LinkButton>
      )}
      {decision?.held && !decision.counting && <Button onClick={() => act('addNote')}>Add a note</Button>}
      {running && <Button onClick={() => act('stop')}>Stop</Button>}
      {selected && next && (
        <span class="muted">
          This round was sent.{' '}
          <LinkButton onClick={() => post({ type: 'selectRound' })}>
            Go to {running ? next.title.toLowerCase() : 'the draft'}
          </LinkButton>
        </span>
      )}
      {request && (
        <span class="muted clip destination" title={`${request.url}\nsha256 ${request.digest}`}>
          {request.url ? `POST ${request.url.replace(/^https:\/\//, '')}` : request.format} · {byteSize(request.bytes)}{' '}
          · sha256 {request.digest.slice(0, 8)}
        </span>
      )}
    </footer>
  );
}

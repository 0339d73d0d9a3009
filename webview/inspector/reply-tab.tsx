import type { RequestView } from '../../src/protocol';
import { Notices } from '../shared/notices';
import { figure, signed } from '../shared/numbers';

type Reply = NonNullable<RequestView['reply']>;

const stops: Record<Reply['stop'], string> = {
  end: 'the model answered',
  toolCalls: 'the model called tools',
  length: 'the output limit was reached',
  filtered: 'the content filter',
  stopped: 'you stopped it',
  failed: 'it failed',
};
const headings = { text: 'Text', reasoning: 'Reasoning', other: 'Other output' };

export function ReplyTab({ request: { reply, noReply, tokens } }: { request: RequestView }) {
  if (!reply) return <p class="sheet muted">{noReply}</p>;
  const { stop, usage, milliseconds, retries, error, outputs } = reply;
  const of = (count: number | undefined, what: string) => (count ? `, ${figure(count)} of them ${what}` : '');
  const facts = {
    'Stop reason': stops[stop],
    'Billed input': usage
      ? `${figure(usage.input)} tokens${of(usage.cached, 'from the cache')}`
      : 'the server did not say',
    Predicted: `${figure(tokens)} tokens${usage ? `; the bill differs by ${signed(usage.input - tokens)}` : ''}`,
    'Billed output':
      usage?.output === undefined
        ? 'the server did not say'
        : `${figure(usage.output)} tokens${of(usage.reasoning, 'reasoning')}`,
    Time: `${(milliseconds / 1000).toFixed(1)} s`,
  };
  return (
    <div class="sheet reply">
      <dl class="facts">
        {Object.entries(facts).map(([name, value]) => (
          <>
            <dt class="muted">{name}</dt>
            <dd>{value}</dd>
          </>
        ))}
      </dl>
      <Notices
        notices={retries.map((reason, index) => ({ severity: 'warning', message: `Attempt ${index + 1}: ${reason}` }))}
      />
      {error && <Notices notices={[{ severity: 'error', message: error }]} />}
      {outputs.map((output, index) => (
        <section key={index}>
          <h3>{output.kind === 'call' ? `Tool call: ${output.label}` : headings[output.kind]}</h3>
          <pre>{output.kind === 'call' ? output.arguments : output.text || 'The provider does not show it.'}</pre>
        </section>
      ))}
    </div>
  );
}

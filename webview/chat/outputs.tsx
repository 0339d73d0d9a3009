import { figure } from '../../src/shared/numbers';
import type { ShownOutput } from '../../src/views/screens/common';
import { Icon, LinkButton } from '../controls/controls';
import { post } from '../shared/host';
import { Markdown } from './markdown';

type Call = Extract<ShownOutput, { kind: 'call' }>;

const states: Record<Call['state'], { icon: string; words: string }> = {
  waiting: { icon: 'circle-large-outline', words: 'not run' },
  asking: { icon: 'debug-pause', words: 'waiting' },
  running: { icon: 'loading', words: 'running' },
  done: { icon: 'check', words: 'done' },
  failed: { icon: 'error', words: 'failed' },
  interrupted: { icon: 'warning', words: 'interrupted' },
};

export function Outputs({ outputs, unsent = [] }: { outputs: readonly ShownOutput[]; unsent?: readonly string[] }) {
  return (
    <>
      {outputs.map((output, index) => {
        if (output.kind === 'call') return <CallCard key={index} call={output} />;
        if (output.kind === 'text') return <Markdown key={index} text={output.text} unsent={unsent} />;
        return (
          <details key={index} class="reasoning muted">
            <summary>{output.kind === 'reasoning' ? 'Reasoning' : 'Other output'}</summary>
            <div class="question-text">{output.text || 'The provider does not show it.'}</div>
          </details>
        );
      })}
    </>
  );
}

function CallCard({ call }: { call: Call }) {
  const { icon, words } = states[call.state];
  const { undo, marks = [] } = call;
  return (
    <div class={`call ${call.state}`}>
      <details open={call.state === 'running' && call.preview !== undefined}>
        <summary class="line" title={`${call.label}: ${words}`}>
          <Icon name={icon} spin={call.state === 'running'} />
          <span class="mono clip grow">{call.label}</span>
          <span class="muted number">
            {call.state === 'done' ? call.tokens !== undefined && figure(call.tokens) : !marks.length && words}
          </span>
        </summary>
        <pre class="muted">{call.arguments}</pre>
        {call.preview !== undefined && (
          <div class="output">
            <pre>{call.preview}</pre>
          </div>
        )}
        {call.part && (
          <LinkButton onClick={() => post({ type: 'reveal', part: call.part })}>
            Show or edit it in the inspector
          </LinkButton>
        )}
      </details>
      {(undo ?? marks[0]) && (
        <div class="line marks">
          <span class="muted grow">{marks.join(' · ')}</span>
          {undo && <LinkButton onClick={() => post({ type: 'undoWrite', ...undo })}>Undo</LinkButton>}
        </div>
      )}
    </div>
  );
}

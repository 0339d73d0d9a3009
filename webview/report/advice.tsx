import { compact } from '../../src/shared/numbers';
import { amountInWords, noAdviceInWords } from '../../src/shared/report-words';
import type { ReportView } from '../../src/views/screens/report';
import { Button, Icon, LinkButton } from '../controls/controls';
import { decide } from '../shared/host';
import { open } from './tables';

export function AdviceList({ advice }: Pick<ReportView, 'advice'>) {
  return (
    <section aria-label="Advice">
      <h2>Advice, with what it would have saved</h2>
      {!advice.length && <p class="muted">{noAdviceInWords}</p>}
      {advice.map((each, index) => (
        <div key={index} class="card">
          <div class="number saving">
            <b>{amountInWords(each)}</b>
            <div class="muted">{compact(each.tokens)} tokens</div>
          </div>
          <div class="card-text">
            {each.message}
            <div class="muted">
              {each.where} · <LinkButton onClick={() => open(each.place)}>Show it in a round</LinkButton>
            </div>
          </div>
          {each.fix === 'offered' && (
            <Button
              title="See the edit to the agent’s settings"
              onClick={() => decide({ type: 'fixAdvice', advice: index })}
            >
              Fix…
            </Button>
          )}
          {each.fix === 'made' && (
            <span class="line">
              <Icon name="check" /> Fixed
            </span>
          )}
        </div>
      ))}
    </section>
  );
}

export function FixList({ fixes }: Pick<ReportView, 'fixes'>) {
  if (!fixes.length) return null;
  return (
    <section aria-label="Fixes made">
      <h2>Fixes made</h2>
      {fixes.map(({ id, title, saving }) => (
        <div key={id} class="card">
          <div class="card-text">
            {title}
            <div class="muted">{saving}</div>
          </div>
          <Button onClick={() => decide({ type: 'undoFix', fix: id })}>Undo</Button>
        </div>
      ))}
    </section>
  );
}

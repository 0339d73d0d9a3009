import { useState } from 'preact/hooks';
import { setUpFix } from '../../../src/shared/set-up-fix';
import type { BatchView, ExperimentView, ReplyCard } from '../../../src/views/screens/experiment';
import { Icon, LinkButton } from '../../controls/controls';
import { Notices } from '../../shared/notices';
import { Diff } from '../text-view';
import { ReplyOutputs } from './reply-outputs';
import { SearchResult } from './search-result';

export function RepliesTab({
  experiment: { original, batches },
  onPart,
}: {
  experiment: ExperimentView;
  onPart: (key: string) => void;
}) {
  return (
    <div class="replies">
      {original && (
        <section aria-label="The original reply" tabIndex={0}>
          <Reply card={original} />
        </section>
      )}
      <section aria-label="Variants" tabIndex={0}>
        {batches.map((batch) => (
          <Batch key={batch.id} batch={batch} onPart={onPart} />
        ))}
        {!batches.length && <p class="muted">Nothing has been sent yet. The replies will appear here.</p>}
      </section>
    </div>
  );
}

function Batch({ batch, onPart }: { batch: BatchView; onPart: (key: string) => void }) {
  const { id, title, facts, differences, problem, isRunning, replies, search } = batch;
  const fix = problem && setUpFix(problem);
  return (
    <article class="variant" aria-label={title}>
      <div class="line wrap">
        {isRunning && <Icon name="loading" spin />}
        <h2>{title}</h2>
        <span class="muted">{facts}</span>
      </div>
      {(differences.length > 0 || !search) && (
        <span class="muted">{differences.join(' ') || 'With the same prompt.'}</span>
      )}
      {problem && <Notices notices={[{ severity: 'warning', message: problem.message, fix }]} />}
      {search && <SearchResult batch={id} search={search} onPart={onPart} />}
      {replies.map((card) => (
        <Reply key={card.id} card={card} isVariant />
      ))}
    </article>
  );
}

function Reply({
  card: { id, title, facts, outputs, error, diff },
  isVariant,
}: {
  card: ReplyCard;
  isVariant?: boolean;
}) {
  const [showsDiff, setShowsDiff] = useState(false);
  return (
    <div class="reply-card">
      <div class="line wrap">
        <h3>{title}</h3>
        <span class="muted grow">{facts}</span>
        {diff?.length === 0 && <span class="muted">The same as the original</span>}
        {!!diff?.length && (
          <LinkButton onClick={() => setShowsDiff(!showsDiff)}>
            {showsDiff ? 'Hide the diff' : 'Show the diff'}
          </LinkButton>
        )}
      </div>
      {error && <Notices notices={[{ severity: 'error', message: error }]} />}
      {showsDiff && diff ? (
        <Diff pieces={diff} />
      ) : (
        <ReplyOutputs outputs={outputs} canAsk={!error} reply={isVariant ? id : undefined} />
      )}
    </div>
  );
}

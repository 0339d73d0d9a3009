import { useState } from 'preact/hooks';
import type { WebviewMessage } from '../../src/views/protocol';
import type { FindingRow } from '../../src/views/screens/common';
import { Icon, LinkButton } from '../controls/controls';
import { post } from './host';
import { icons } from './notices';

const atFirst = 3;
const atOnce = 50;

/** The worst few. Hints and those that were dismissed wait behind a link, unless they are all there is. */
export function Findings({ findings, onPart }: { findings: readonly FindingRow[]; onPart: (key: string) => void }) {
  const [more, setMore] = useState(0);
  const standing = findings.filter(({ dismissed }) => !dismissed);
  const serious = standing.filter(({ severity }) => severity !== 'hint').length;
  const shown = more ? findings.slice(0, more) : standing.slice(0, Math.min(atFirst, serious || 1));
  const rest = findings.length - shown.length;
  if (!findings.length) return null;
  return (
    <section class="findings" aria-label="Findings">
      {shown.map((finding) => (
        <Row key={finding.key} finding={finding} onPart={onPart} />
      ))}
      {(rest > 0 || more > 0) && (
        <div class="line">
          {rest > 0 && (
            <LinkButton onClick={() => setMore(more + atOnce)}>
              {shown.length < standing.length ? `Show ${rest} more` : `Show ${rest} dismissed`}
            </LinkButton>
          )}
          {more > 0 && <LinkButton onClick={() => setMore(0)}>Show fewer</LinkButton>}
        </div>
      )}
    </section>
  );
}

function Row({ finding, onPart }: { finding: FindingRow; onPart: (key: string) => void }) {
  const { key, rule, severity, message, part, place, fixes, dismissal, dismissed } = finding;
  const words = (
    <>
      {message} <span class="muted rule">{rule}</span>
    </>
  );
  const doing = (verb: Extract<WebviewMessage, { type: 'finding' }>['verb']) => () =>
    post({ type: 'finding', key, verb });
  return (
    <div
      class={`notice ${dismissed ? 'dismissed muted' : severity}`}
      role={severity === 'error' && !dismissed ? 'alert' : 'status'}
    >
      <Icon name={dismissed ? 'eye-closed' : icons[severity]} />
      <span class="notice-text">
        {part ? (
          <button type="button" class="finding-text" title="Show the part" onClick={() => onPart(part)}>
            {words}
          </button>
        ) : (
          words
        )}
      </span>
      <span class="line wrap fixes">
        {fixes.map((label, index) => (
          <LinkButton key={label} onClick={doing(index)}>
            {label}
          </LinkButton>
        ))}
        {place && (
          <LinkButton title={place} onClick={doing('open')}>
            {place.endsWith(':1') ? 'Open the file' : 'Open the line'}
          </LinkButton>
        )}
        {dismissal && (
          <LinkButton onClick={doing(dismissed ? 'restore' : 'dismiss')}>
            {dismissed ? 'Restore' : dismissal}
          </LinkButton>
        )}
      </span>
    </div>
  );
}

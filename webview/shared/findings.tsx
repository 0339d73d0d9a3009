import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { WebviewMessage } from '../../src/views/protocol';
import type { FindingRow } from '../../src/views/screens/common';
import { Icon, LinkButton } from '../controls/controls';
import { post } from './host';
import { icons } from './notices';

const atOnce = 50;

interface Props {
  findings: readonly FindingRow[];
  onPart: (key: string) => void;
  /** Without it, hints and dismissed findings are in view from the start. */
  worstOnly?: number;
}

export function Findings({ findings, onPart, worstOnly }: Props) {
  const [more, setMore] = useState(worstOnly ? 0 : atOnce);
  const standing = findings.filter(({ dismissed }) => !dismissed);
  const serious = standing.filter(({ severity }) => severity !== 'hint').length;
  const shown = more ? findings.slice(0, more) : standing.slice(0, Math.min(worstOnly ?? 0, serious || 1));
  const rest = findings.length - shown.length;
  const canFold = worstOnly !== undefined && more > 0;
  if (!findings.length) return null;
  return (
    <section class="findings" aria-label={worstOnly ? 'Findings' : 'All findings'}>
      {shown.map((finding) => (
        <Finding key={finding.key} finding={finding} onPart={onPart} />
      ))}
      {(rest > 0 || canFold) && (
        <div class="line">
          {rest > 0 && (
            <LinkButton onClick={() => setMore(more + atOnce)}>
              {shown.length < standing.length ? `Show ${rest} more` : `Show ${rest} dismissed`}
            </LinkButton>
          )}
          {canFold && <LinkButton onClick={() => setMore(0)}>Show fewer</LinkButton>}
        </div>
      )}
    </section>
  );
}

interface FindingProps {
  finding: FindingRow;
  onPart: (key: string) => void;
  /** A brief one has only its first fix. */
  isBrief?: boolean;
  /** Further links. */
  children?: ComponentChildren;
}

export function Finding({ finding, onPart, isBrief, children }: FindingProps) {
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
        {fixes.slice(0, isBrief ? 1 : undefined).map((label, index) => (
          <LinkButton key={label} onClick={doing(index)}>
            {label}
          </LinkButton>
        ))}
        {place && !isBrief && (
          <LinkButton title={place} onClick={doing('open')}>
            {place.endsWith(':1') ? 'Open the file' : 'Open the line'}
          </LinkButton>
        )}
        {dismissal && !isBrief && (
          <LinkButton onClick={doing(dismissed ? 'restore' : 'dismiss')}>
            {dismissed ? 'Restore' : dismissal}
          </LinkButton>
        )}
        {children}
      </span>
    </div>
  );
}

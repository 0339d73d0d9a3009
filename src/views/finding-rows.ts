import type { Finding, Fix, Inspection } from '../inspection/inspection';
import type { FindingRow } from './screens/common';

/** How far the user can change a request: not at all, by choices on its parts, or also in how our chat assembles it. */
export type Changeability = 'nothing' | 'choices' | 'assembly';

/** Only a choice can mend what another program assembles. */
export function fixesWithin({ fixes }: Finding, changeability: Changeability): readonly Fix[] {
  if (changeability === 'nothing') return [];
  return changeability === 'assembly' ? fixes : fixes.filter(({ kind }) => kind === 'choice');
}

/** A fix may hold a part's text, so a webview gets only its label. */
export function findingRows({ findings, dismissed = [] }: Inspection, changeability: Changeability): FindingRow[] {
  const rowOf = (finding: Finding): FindingRow => {
    const { key, rule, severity, message, part, place } = finding;
    const dismissal = severity === 'error' ? 'Allow…' : 'Dismiss…';
    return {
      key,
      rule,
      severity,
      message,
      part,
      place: place && `${place.path}:${place.line}`,
      fixes: fixesWithin(finding, changeability).map(({ label }) => label),
      dismissal: changeability === 'nothing' ? undefined : dismissal,
    };
  };
  return [...findings.map(rowOf), ...dismissed.map((each) => ({ ...rowOf(each), fixes: [], dismissed: true }))];
}

import type { Finding } from '../inspection/findings/rule';
import type { Inspection } from '../inspection/inspection';
import type { FindingRow } from './screens/common';

/** A fix may hold a part's text, so a webview gets only its label. */
export function findingRows({ findings, dismissed = [] }: Inspection, live: boolean): FindingRow[] {
  const rowOf = ({ key, rule, severity, message, part, place, fixes }: Finding): FindingRow => ({
    key,
    rule,
    severity,
    message,
    part,
    place: place && `${place.path}:${place.line}`,
    fixes: live ? fixes.map(({ label }) => label) : [],
    dismissal: live ? (severity === 'error' ? 'Allow…' : 'Dismiss…') : undefined,
  });
  return [...findings.map(rowOf), ...dismissed.map((each) => ({ ...rowOf(each), fixes: [], dismissed: true }))];
}

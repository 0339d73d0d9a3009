/** How sure a request's total is, as the editor and the terminal both say it. */
import { figure } from './numbers';

/** For a round that was rebuilt from a log: its bill less what was counted, and what the log is known to lack. */
export interface Unexplained {
  readonly tokens: number;
  readonly lacks: readonly string[];
}

interface Total {
  readonly accuracy: string;
  readonly range: readonly [number, number];
}

export const isPartlyLogged = (unexplained?: Unexplained): boolean => !!unexplained?.lacks.length;

export function accuracyInWords({ accuracy, range }: Total, unexplained?: Unexplained): string {
  const bounds = accuracy === 'estimate' ? `, ${range.map(figure).join(' to ')}` : '';
  return `${accuracy}${bounds}${isPartlyLogged(unexplained) ? ', for what is logged' : ''}`;
}

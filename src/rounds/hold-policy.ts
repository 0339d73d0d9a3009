import type { HoldPolicy, Preferences } from '../chat/environment';
import type { Prepared } from '../chat/prepare';
import { approvalOf } from '../request/request';

/** What the user has allowed so far in one run of the loop. */
export interface RunOptions {
  /** The request that the user had in view when starting the run from the inspector. */
  readonly seen?: string;
  toTheEnd: boolean;
  /** Set when the first round must wait, whatever the setting. */
  readonly held?: boolean;
  /** Set once the user has sent a request that passes the working limit. */
  overBudget?: boolean;
  /** What the user chose at the last hold, in place of the setting. */
  hold?: HoldPolicy;
  /** The keys of the findings in the request that was sent last. */
  known?: ReadonlySet<string>;
}

export const changedSinceSeen = 'The request has just changed, so it was not sent. Look it over, and send again.';

/** Whether a round must wait for the user, and why, if the reason is not the hold setting. */
export function mustWait(
  round: number,
  prepared: Prepared,
  { hold: setting, roundLimit }: Preferences,
  { seen, toTheEnd, held, known, hold = setting }: RunOptions,
): { reason?: string } | undefined {
  if (prepared.obstacles.length || (round === 1 && held)) return {};
  if (round === 1 && seen !== undefined) {
    return seen === approvalOf(prepared.request) ? undefined : { reason: changedSinceSeen };
  }
  if (round > 1 && (round - 1) % roundLimit === 0) {
    return { reason: `The model has used ${round - 1} rounds without answering. Go on?` };
  }
  if (toTheEnd || hold === 'never') return undefined;
  const isNews = prepared.inspection.findings.some(({ key, severity }) => severity !== 'hint' && !known?.has(key));
  return hold === 'every' || round === 1 || (hold === 'finding' && isNews) ? {} : undefined;
}

/** What the loop and the tool calls share during one run, from a question to its answer. */
import type { Finding } from '../inspection/inspection';
import { approvalOf } from '../request/request';
import type { Progress } from '../request/sending/send';
import type { Chat } from '../rounds/chat';
import {
  chatHoldPolicies,
  type ChatHoldSetting,
  type Concern,
  type HoldCase,
  type HoldPolicy,
} from '../rounds/hold-policy';
import type { Approved } from './by-hand';
import type { CallGate } from './calls/call-gate';
import type { Environment, Preferences } from './environment';
import type { Prepared } from './prepare';
import { takenOutInResults } from './prompt/taken-out';
import type { SideRequests } from './side/side-requests';

/** Why a run is stopped when it is not the user who stops it. */
export const windowClosing = new Error('The window is closing.');

/** What the user has allowed so far in this run. */
export interface RunOptions {
  /** The approval of the request that the user had in view when starting the run from the inspector. */
  readonly seen?: string;
  /** Set when the run opens a fork, whose first round must wait whatever the setting. */
  readonly forked?: boolean;
  /** The user chose to run to the end, so send without asking. */
  skipApproval?: boolean;
  /** What the user chose at the last hold, in place of the setting. */
  hold?: ChatHoldSetting;
  /** Set once the user has sent a request that passes the working limit. */
  overBudget?: boolean;
  /** The findings of the request that was sent last. */
  sentFindings?: readonly Finding[];
}

export interface Loop {
  readonly chat: Chat;
  readonly environment: Environment;
  readonly gate: CallGate;
  readonly side: SideRequests;
  readonly options: RunOptions;
  readonly signal: AbortSignal;
  /** Gives the next request once it may be sent, or nothing if the user stops. Rounds count from 1 in each run. */
  readonly approved: (round: number) => Promise<Approved | undefined>;
  /** Told when the round that the user has answered is in the log. */
  readonly onAnsweredByHand: () => void;
  readonly onActivity: (activity: Activity) => void;
}

export type Activity =
  | { readonly kind: 'replying'; readonly progress: Progress }
  | { readonly kind: 'tools'; readonly call: number; readonly output: string };

/** For the side requests that a run makes by itself: a search by meaning, or an automatic summary. */
export const sidePolicy = ({ hold }: Preferences, { skipApproval }: RunOptions): HoldPolicy =>
  chatHoldPolicies[skipApproval ? 'never' : hold];

/** `round` counts from 1 in each run. */
export function holdCaseOf(
  round: number,
  { request, inspection, obstacles, transcript, prompt }: Prepared,
  isOverBudget: boolean,
  { hold: setting, roundLimit }: Preferences,
  { seen, forked, skipApproval, hold = setting, overBudget, sentFindings }: RunOptions,
): HoldCase {
  const isFirst = round === 1;
  const wasSeen = isFirst && seen === approvalOf(request);
  const concerns: Concern[] = [];
  if (obstacles.length) concerns.push({ kind: 'obstacle' });
  else if (isFirst && seen !== undefined && !wasSeen) concerns.push({ kind: 'changedSinceSeen' });
  if (isFirst && forked) concerns.push({ kind: 'forked' });
  if (!isFirst && (round - 1) % roundLimit === 0) concerns.push({ kind: 'roundLimit', rounds: round - 1 });
  if (isOverBudget && !overBudget && !wasSeen) concerns.push({ kind: 'overBudget' });
  const labels = takenOutInResults(transcript, prompt);
  if (labels.length && !wasSeen) concerns.push({ kind: 'takenOutText', labels });
  return {
    policy: chatHoldPolicies[wasSeen || skipApproval ? 'never' : hold],
    bringsQuestion: isFirst,
    findings: inspection.findings,
    earlierFindings: sentFindings,
    concerns,
  };
}

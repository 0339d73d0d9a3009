/** The one place that decides whether a request waits for the user. */
import type { Finding } from '../inspection/inspection';

/** The values of `contextInspector.hold`, for our own chat and for the user's models in other extensions. */
export const chatHoldSettings = ['finding', 'every', 'first', 'never'] as const;
export type ChatHoldSetting = (typeof chatHoldSettings)[number];

/** The values of `contextInspector.capture.hold`, for the proxy. */
export const captureHoldSettings = ['never', 'finding', 'every'] as const;
export type CaptureHoldSetting = (typeof captureHoldSettings)[number];

/** What makes a request wait: being any request, bringing a new question, or having a new finding or any error. */
export type HoldPolicy = readonly ('always' | 'question' | 'newFinding' | 'error')[];

export const alwaysHold: HoldPolicy = ['always'];

export const chatHoldPolicies: Record<ChatHoldSetting, HoldPolicy> = {
  finding: ['question', 'newFinding', 'error'],
  every: alwaysHold,
  first: ['question', 'error'],
  never: ['error'],
};

export const captureHoldPolicies: Record<CaptureHoldSetting, HoldPolicy> = {
  never: [],
  finding: ['newFinding'],
  every: alwaysHold,
};

/** Something that holds a request whatever the policy. */
export type Concern =
  /** It cannot be sent as it is. */
  | { readonly kind: 'obstacle' }
  | { readonly kind: 'overBudget' }
  /** It is the round at which a chat was forked, which the user means to change. */
  | { readonly kind: 'forked' }
  /** The user approved it, and it has changed since. */
  | { readonly kind: 'changedSinceSeen' }
  | { readonly kind: 'roundLimit'; readonly rounds: number }
  /** It holds text of a request that the user refused. */
  | { readonly kind: 'refusedText' }
  /** A tool's result has text of these parts, which the user switched off or edited. */
  | { readonly kind: 'takenOutText'; readonly labels: readonly string[] }
  /** Its program has changed or replaced some texts that the user edited or left out. */
  | { readonly kind: 'changedUnderChoice'; readonly texts: number };

export interface HoldCase {
  readonly policy: HoldPolicy;
  /** False when it only answers the model's tool calls. */
  readonly bringsQuestion: boolean;
  readonly findings?: readonly Finding[];
  /** The findings of the request that was sent before it. */
  readonly earlierFindings?: readonly Pick<Finding, 'key'>[];
  readonly concerns?: readonly Concern[];
}

export function mustHold({
  policy,
  bringsQuestion,
  findings = [],
  earlierFindings = [],
  concerns = [],
}: HoldCase): boolean {
  const known = new Set(earlierFindings.map(({ key }) => key));
  const applies = {
    always: true,
    question: bringsQuestion,
    newFinding: findings.some(({ key, severity }) => severity !== 'hint' && !known.has(key)),
    error: findings.some(({ severity }) => severity === 'error'),
  };
  return concerns.length > 0 || policy.some((trigger) => applies[trigger]);
}

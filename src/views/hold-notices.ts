import type { ChatHoldSetting, Concern } from '../rounds/hold-policy';
import type { Notice } from './screens/common';

/** The same words serve our own chat and captured requests. */
export const holdTitles: Record<ChatHoldSetting, string> = {
  every: 'Hold every round',
  finding: 'Hold on a finding',
  first: 'Hold the first round',
  never: 'Never hold',
};

function messageOf(concern: Concern): string | undefined {
  switch (concern.kind) {
    case 'changedSinceSeen':
      return 'The request has just changed, so it was not sent. Look it over, and send again.';
    case 'roundLimit':
      return `The model has used ${concern.rounds} rounds without answering. Go on?`;
    case 'refusedText':
      return 'This request has text from one that you refused.';
    case 'takenOutText':
      return `A tool has read text that you took out of ${concern.labels.join(', ')}. Edit its result or switch it off, unless you mean to send it.`;
    case 'changedUnderChoice':
      return `The program has changed or replaced ${concern.texts === 1 ? 'a text' : `${concern.texts} texts`} that you edited or left out. Check that your choice still does what you meant.`;
    // These have notices of their own, or need none.
    case 'obstacle':
    case 'overBudget':
    case 'forked':
      return undefined;
  }
}

export const warningsOf = (messages: readonly (string | undefined)[]): Notice[] =>
  messages.flatMap((message) => (message ? { severity: 'warning', message } : []));

/** Why a request is held, where that is not simply the user's setting. */
export const holdNotices = (hold: { readonly concerns: readonly Concern[] } | undefined): Notice[] =>
  warningsOf(hold?.concerns.map(messageOf) ?? []);

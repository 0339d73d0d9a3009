import type { Chat } from '../rounds/chat';
import type { Entry } from '../rounds/log/entries';
import { promptOf, type Prepared } from './prepare';
import { unboundCount } from './prompt/binding';

/** How many signed thinking blocks these entries would newly invalidate. */
export function thinkingLostBy(entries: readonly Entry[], chat: Chat, { toolbox, settings }: Prepared): number {
  if (!chat.transcript.allRounds.some(({ binding }) => binding)) return 0;
  const unbound = (added: readonly Entry[]) => unboundCount(promptOf(chat.preview(added), toolbox, settings));
  return Math.max(0, unbound(entries) - unbound([]));
}

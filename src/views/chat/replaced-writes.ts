/** Regenerate and Edit and resend take rounds off the screen. The files that those rounds changed stay changed. */
import type { Chat } from '../../rounds/chat';
import { groupBy } from '../../shared/lists';
import { roundOutputs } from '../outputs';
import type { ChatView } from '../screens/chat';

export function replacedWrites(chat: Chat): ChatView['replacedWrites'] {
  const { turns, allRounds } = chat.transcript;
  const shown = new Set(turns.map(({ id }) => id));
  const writes = allRounds
    .filter(({ id, results }) => !shown.has(id) && [...results.values()].some(({ change }) => change))
    .map((round) => ({
      round: round.id,
      calls: roundOutputs(round, () => undefined)
        .filter((_, index) => round.results.get(index)?.change)
        // The result is in no request, so the inspector has no part to show for it.
        .map((call) => ({ ...call, part: undefined })),
    }));
  if (!writes.length) return [];
  const positions = new Map(chat.written.map(({ id }, position) => [id, position]));
  // What is not in the log yet is later than all that is.
  const positionOf = (id: string) => positions.get(id) ?? Infinity;
  const byNextTurn = groupBy(writes, ({ round }) => turns.find(({ id }) => positionOf(id) > positionOf(round))?.id);
  return Array.from(byNextTurn, ([before, rounds]) => ({ before, calls: rounds.flatMap(({ calls }) => calls) }));
}

/** `report --totals --json`. Its fields are released: add to them, and never rename or remove one. */
import type { LogTotals } from '../../reports/ledger';
import type { Totals } from '../../reports/totals';
import type { TotalsReport } from '../../reports/totals-report';
import type { Log } from '../../sources/logs/log';

/** Rounds with no known price are never shown as free. */
export function figuresOf({ rounds, input, cacheRead, cacheWrite, output, cost, unpricedRounds }: Totals) {
  return {
    rounds,
    input,
    cacheRead,
    cacheWrite,
    output,
    cost: unpricedRounds && unpricedRounds === rounds ? null : cost,
    ...(unpricedRounds && { incomplete: true, unpricedRounds }),
  };
}

function chatJson({ log: { id, agent, file, workspace }, totals, from, to }: LogTotals & { log: Log }) {
  return { id, agent, file, workspace, from: new Date(from), to: new Date(to), ...figuresOf(totals) };
}

export const totalsJson = ({ totals, chats }: TotalsReport) => ({
  totals: figuresOf(totals),
  // A spread is many times slower, and there may be thousands of chats.
  chats: chats.map((chat) => Object.assign(chatJson(chat), { subAgents: chat.subAgents.map(chatJson) })),
});

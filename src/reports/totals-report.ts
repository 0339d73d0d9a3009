/** How much was spent. This needs only the bills, so it counts no text. */
import type { ModelSettings } from '../formats/model-settings';
import { groupBy } from '../shared/lists';
import { counted } from '../shared/numbers';
import { findLogs, heldIn, topChats, type Places } from '../sources/logs/find';
import { keyOfLog, skipReasons, type Log } from '../sources/logs/log';
import { countSkipped, skippedNote, type Skipped } from '../sources/logs/skipped';
import { reasonOf } from '../workspace/errors';
import { BillCache } from './bills';
import { Ledger, type LogTotals } from './ledger';
import { addTotals, noTotals, type Totals } from './totals';

export interface Query {
  readonly places: Places;
  /** Only the chats that were held in these folders. */
  readonly folders?: readonly string[];
  /** Only the chat with this key, and its sub-agents. */
  readonly chat?: string;
  /** In milliseconds since the epoch. */
  readonly since?: number;
  /** Those that the user has set up, which may have prices of their own. */
  readonly models?: readonly ModelSettings[];
  readonly cacheFile?: string;
}

/** Told how many bytes of logs have been read, of how many. */
export type OnProgress = (done: number, total: number) => void;

export interface ChatTotals extends Readonly<LogTotals> {
  readonly log: Log;
  /** Their totals are in the chat's. */
  readonly subAgents: readonly (Readonly<LogTotals> & { readonly log: Log })[];
}

export interface NamedTotals {
  readonly name: string;
  readonly totals: Totals;
}

export interface TotalsReport {
  readonly totals: Totals;
  /** Days are in their order, and all else has the costliest first. */
  readonly days: readonly NamedTotals[];
  readonly models: readonly NamedTotals[];
  readonly agents: readonly NamedTotals[];
  readonly chats: readonly ChatTotals[];
  /** Sentences on what could not be read or priced. */
  readonly notes: readonly string[];
  readonly lookedIn: readonly string[];
  /** How many chats were found that the query leaves out. */
  readonly otherChats: number;
}

/** Reads one log into the ledger, and gives the rows that it passed over. `top` is the chat that the log is a part of. */
export type ReadLog = (log: Log, top: Log, ledger: Ledger) => Promise<Skipped>;

const costliestFirst = (a: { totals: Totals }, b: { totals: Totals }): number =>
  b.totals.cost - a.totals.cost || b.totals.rounds - a.totals.rounds;

/** With `readLog`, the logs are read by that, in place of their cached bills. */
export async function totalsReport(query: Query, onProgress?: OnProgress, readLog?: ReadLog): Promise<TotalsReport> {
  const { since = 0, models = [] } = query;
  const cache = new BillCache(query.cacheFile);
  const { logs, problems, lookedIn } = await findLogs(query.places, cache);
  const tops = topChats(logs);
  const topOf = (log: Log) => tops.get(log) ?? log;
  const isHere = query.folders ? heldIn(query.folders) : () => true;
  const isWanted = (log: Log) =>
    query.chat ? [log, topOf(log)].some((each) => keyOfLog(each) === query.chat) : isHere(topOf(log));
  // A call belongs to the log that had it first, and not to a fork or a capture of it.
  logs.sort(
    (a, b) =>
      Number(a.isOurs ?? 0) - Number(b.isOurs ?? 0) ||
      a.createdAt - b.createdAt ||
      a.fileCreatedAt - b.fileCreatedAt ||
      (a.file < b.file ? -1 : 1),
  );
  const wanted = new Set(logs.filter((log) => isWanted(log) && log.changedAt >= since));
  const ledger = new Ledger(since, models, new Set(logs.filter(({ isOurs }) => isOurs).map(({ agent }) => agent)));

  const readBills: ReadLog = async (log) => {
    const { bills, skipped } = await cache.billsOf(log);
    for (const bill of bills) ledger.add(log, bill);
    return skipped;
  };
  // The query may leave out the log that a fork repeats. Its calls must be known all the same.
  const possibleForks = [...wanted].filter((log) => (query.chat ? !log.parent : log.restampsRounds));
  const mayBeOriginal = ({ agent, workspace, createdAt }: Log) =>
    possibleForks.some((fork) => fork.agent === agent && fork.workspace === workspace && fork.createdAt >= createdAt);
  const allSkipped: Skipped = {};
  const allBytes = [...wanted].reduce((sum, { bytes }) => sum + bytes, 0);
  let bytesDone = 0;
  for (const log of logs) {
    try {
      if (wanted.has(log)) {
        onProgress?.(bytesDone, allBytes);
        bytesDone += log.bytes;
        const skipped = await (readLog ?? readBills)(log, topOf(log), ledger);
        for (const reason of skipReasons) if (skipped[reason]) countSkipped(allSkipped, reason, skipped[reason]);
      } else if (mayBeOriginal(log)) for (const bill of (await cache.billsOf(log)).bills) ledger.note(log, bill);
    } catch (error) {
      problems.push(`${log.file} was not read to its end: ${reasonOf(error)}.`);
    }
  }
  cache.save();

  const chats = [...groupBy(ledger.byLog, ([log]) => topOf(log))].map(([log, parts]) => chatTotals(log, parts));
  const sumOf = (rows: readonly { totals: Totals }[]) =>
    rows.reduce((sum, { totals }) => addTotals(sum, totals), noTotals());
  const named = (groups: Iterable<[string, Totals]>) => Array.from(groups, ([name, totals]) => ({ name, totals }));
  const totals = sumOf(chats);
  return {
    totals,
    days: named(ledger.byDay).sort((a, b) => (a.name < b.name ? -1 : 1)),
    models: named(ledger.byModel).sort(costliestFirst),
    agents: Array.from(
      groupBy(chats, ({ log }) => log.agent),
      ([name, own]) => ({ name, totals: sumOf(own) }),
    ).sort(costliestFirst),
    chats: chats.sort(costliestFirst),
    notes: [...pricingNotes(ledger, totals), skippedNote(allSkipped) ?? [], problems].flat(),
    lookedIn,
    otherChats: logs.filter((log) => topOf(log) === log && !wanted.has(log)).length,
  };
}

function chatTotals(log: Log, parts: readonly [Log, LogTotals][]): ChatTotals {
  return {
    log,
    totals: parts.reduce((sum, [, { totals }]) => addTotals(sum, totals), noTotals()),
    from: Math.min(...parts.map(([, { from }]) => from)),
    to: Math.max(...parts.map(([, { to }]) => to)),
    subAgents: parts.flatMap(([each, own]) => (each === log ? [] : { log: each, ...own })).sort(costliestFirst),
  };
}

function pricingNotes({ unpriced, unbilledRounds }: Ledger, { unpricedRounds }: Totals): string[] {
  const notes = [];
  if (unpricedRounds)
    notes.push(
      `The cost is incomplete: it leaves out ${counted(unpricedRounds, 'round')} with no known price (${[...unpriced].join(', ')}).`,
    );
  if (unbilledRounds)
    notes.push(`The totals leave out ${counted(unbilledRounds, 'round')} for which the log has no bill.`);
  return notes;
}

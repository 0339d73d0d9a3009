/** All the reading of logs, as a worker offers it. Arguments and results are plain data. */
import type { ModelSettings } from '../formats/model-settings';
import { useOwnFigures } from '../models/catalogue';
import { useStoredCatalogue } from '../models/catalogue-data';
import type { Figures } from '../models/options';
import { groupBy } from '../shared/lists';
import { agentLogsIn, findLogs, heldIn, topChats } from '../sources/logs/find';
import type { Log } from '../sources/logs/log';
import { openLogs } from '../sources/logs/open-logs';
import { titlesOf } from '../sources/logs/titles';
import { searchLog } from '../sources/search';
import { BillCache } from './bills';
import { Ledger } from './ledger';
import { fullReport, type FullQuery } from './report';
import { summaryOf, type Summary } from './summary';
import { noTotals } from './totals';
import type { Query } from './totals-report';

export interface ListedChat {
  readonly log: Log;
  readonly subAgents: readonly Log[];
}

export interface ChatList {
  /** The chats of the workspace's folders, and all others. Those that changed last come first. */
  readonly here: readonly ListedChat[];
  readonly elsewhere: readonly ListedChat[];
  readonly lookedIn: readonly string[];
  readonly problems: readonly string[];
}

/** Of one log, without its sub-agents. */
export interface ChatFigures {
  readonly rounds: number;
  /** In US dollars. Absent when no round has both a bill and known prices. */
  readonly cost?: number;
  /** Set when the cost leaves out some round. */
  readonly isIncomplete: boolean;
}

/** A worker has a catalogue of its own, and must be told what the editor's has. */
export interface PricesInUse {
  readonly catalogueFile: string;
  readonly ownFigures: Readonly<Record<string, Figures>>;
}

let listCache: BillCache | undefined;

async function usePrices({ ownFigures, catalogueFile }: PricesInUse): Promise<void> {
  useOwnFigures(ownFigures);
  await useStoredCatalogue(catalogueFile);
}

export const logService = {
  ...openLogs,
  agentLogsIn,
  titlesOf,
  searchLog,
  usePrices,

  /** At most `most` chats of these folders, and as many of all others. */
  async listChats({ places, folders = [], cacheFile }: Query, most: number): Promise<ChatList> {
    listCache ??= new BillCache(cacheFile);
    const { logs, lookedIn, problems } = await findLogs(places, listCache);
    const families = groupBy(topChats(logs), ([, top]) => top);
    const chats = Array.from(families, ([log, family]) => ({
      log,
      subAgents: family.flatMap(([each]) => (each === log ? [] : each)).sort((a, b) => a.createdAt - b.createdAt),
    })).sort((a, b) => b.log.changedAt - a.log.changedAt);
    const isHere = heldIn(folders);
    const here = chats.filter(({ log }) => isHere(log)).slice(0, most);
    return { here, elsewhere: chats.filter(({ log }) => !isHere(log)).slice(0, most), lookedIn, problems };
  },

  /** Unlike a report, it counts the rounds that a fork repeats, since the fork shows them too. */
  async figuresOf(log: Log, models: readonly ModelSettings[], cacheFile: string): Promise<ChatFigures> {
    listCache ??= new BillCache(cacheFile);
    const ledger = new Ledger(0, models, new Set());
    for (const bill of (await listCache.billsOf(log)).bills) ledger.add(log, bill);
    const { rounds, unpricedRounds, cost } = ledger.byLog.get(log)?.totals ?? noTotals();
    return {
      rounds: rounds + ledger.unbilledRounds,
      cost: rounds > unpricedRounds ? cost : undefined,
      isIncomplete: unpricedRounds + ledger.unbilledRounds > 0,
    };
  },

  saveBills(): Promise<void> {
    listCache?.save();
    return Promise.resolve();
  },

  /** `progress` is shared with the caller, who reads from it the share of the logs that has been read. */
  async report(query: FullQuery, prices: PricesInUse, mostRows: number, progress: Float64Array): Promise<Summary> {
    await usePrices(prices);
    const report = await fullReport(query, (done, total) => (progress[0] = done / (total || 1)));
    return summaryOf(report, query.secrets, mostRows);
  },
};
export type LogService = typeof logService;

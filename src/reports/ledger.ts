/** Adds up bills. Each call is counted once, in the first log that it is given from. */
import type { ModelSettings } from '../formats/model-settings';
import type { Usage } from '../formats/reply';
import { priceHistoryOf, type PriceList } from '../models/catalogue';
import type { Prices } from '../models/options';
import { modelAt } from '../request/seal';
import type { Log } from '../sources/logs/log';
import type { Bill } from './bills';
import { addTotals, noTotals, totalsOfRound, type Totals } from './totals';

export interface PricedBill {
  readonly usage: Usage;
  /** Absent for a model, or a tier of service, whose prices are not known. */
  readonly prices?: Prices;
}

export interface LogTotals {
  readonly totals: Totals;
  /** The times of its first and last rounds. */
  from: number;
  to: number;
}

/** A day where the user is. */
interface Day {
  /** As `2026-12-31`. */
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

function dayOf(at: number): Day {
  const date = new Date(at);
  const year = date.getFullYear();
  const month = date.getMonth();
  const day = date.getDate();
  const twoDigits = (number: number) => String(number).padStart(2, '0');
  return {
    name: `${year}-${twoDigits(month + 1)}-${twoDigits(day)}`,
    start: new Date(year, month, day).getTime(),
    end: new Date(year, month, day + 1).getTime(),
  };
}

/** A captured call is in its agent's log too, under another id and a little later. */
const sameCallMilliseconds = 15 * 60_000;

function totalsFor(groups: Map<string, Totals>, name: string): Totals {
  const totals = groups.get(name) ?? noTotals();
  groups.set(name, totals);
  return totals;
}

export class Ledger {
  readonly byDay = new Map<string, Totals>();
  readonly byModel = new Map<string, Totals>();
  readonly byLog = new Map<Log, LogTotals>();
  readonly unpriced = new Set<string>();
  /** Rounds that a log has, with no bill. */
  unbilledRounds = 0;
  private readonly seen = new Set<string>();
  private readonly timesByFigures = new Map<string, number>();
  private readonly priceHistories = new Map<string, (at: number) => PriceList>();
  /** That of the last bill, which is nearly always that of the next. */
  private day = dayOf(0);

  constructor(
    private readonly since: number,
    private readonly models: readonly ModelSettings[],
    /** The agents that have been captured. Their own logs must be given first. */
    private readonly captured: ReadonlySet<string>,
  ) {}

  /** Gives whether the call is new. From then on it is not. */
  note(log: Log, { id, at, usage }: Bill): boolean {
    const { size } = this.seen;
    if (this.seen.add(id).size === size) return false;
    if (!usage || !this.captured.has(log.agent)) return true;
    const figures = `${log.agent} ${usage.input} ${usage.cached ?? 0} ${usage.output}`;
    if (log.isOurs) return Math.abs((this.timesByFigures.get(figures) ?? Infinity) - at) > sameCallMilliseconds;
    this.timesByFigures.set(figures, at);
    return true;
  }

  /** Gives nothing for a bill that does not count. */
  add(log: Log, bill: Bill): PricedBill | undefined {
    const { usage, model } = bill;
    // A row with no time is taken to be as old as its log's last change.
    const at = bill.at || log.changedAt;
    if (!this.note(log, bill) || at < this.since) return undefined;
    if (!usage) {
      this.unbilledRounds++;
      return undefined;
    }
    const priceList = this.priceHistoryFor(bill)(at);
    const prices = priceList(usage.input);
    const name = model || 'no model named';
    if (!prices) this.unpriced.add(usage.tier ? `${name} (${usage.tier})` : name);
    const round = totalsOfRound(usage, prices);
    const own = this.byLog.get(log) ?? { totals: noTotals(), from: at, to: at };
    this.byLog.set(log, own);
    own.from = Math.min(own.from, at);
    own.to = Math.max(own.to, at);
    if (at < this.day.start || at >= this.day.end) this.day = dayOf(at);
    addTotals(own.totals, round);
    addTotals(totalsFor(this.byDay, this.day.name), round);
    addTotals(totalsFor(this.byModel, name), round);
    return { usage, prices };
  }

  private priceHistoryFor({ model, url = '', usage }: Bill): (at: number) => PriceList {
    // Most bills have a model alone, and a key that need not be put together is many times faster to find.
    const key = url || usage?.tier ? `${model}\n${url}\n${usage?.tier}` : model;
    const history = this.priceHistories.get(key) ?? priceHistoryOf(modelAt({ model, url }, this.models), usage?.tier);
    this.priceHistories.set(key, history);
    return history;
  }
}

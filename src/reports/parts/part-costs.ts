/** What each part cost over all the rounds that carried it. */
import type { Stretch } from '../../inspection/cost';
import type { Named } from '../../request/part';
import type { LayerId } from '../../shared/layers';
import type { Log } from '../../sources/logs/log';
import { shortPath } from '../../workspace/workspace';
import type { Placed } from './prompt-counter';

export interface Amount {
  /** Summed over every round. */
  tokens: number;
  /** In US dollars, of the rounds whose prices are known. */
  cost: number;
}

export interface PartCost extends Amount {
  readonly key: string;
  readonly layer: LayerId;
  label: string;
  /** The file that it is from, or that its call is about. */
  file?: string;
  /** The tool that it defines, calls or comes from, and that tool's MCP server. */
  readonly tool?: string;
  readonly server?: string;
  readonly named?: Named;
  readonly listOf?: Named['kind'];
  /** For a result, the shell command that gave it. */
  command?: string;
  /** Set for a result that the request had already. */
  readonly isRepeat?: boolean;
  /** Its tokens in one round. */
  size: number;
  rounds: number;
  /** The last round that it was charged for. Rounds are numbered as they are charged, through all chats. */
  lastCharge: number;
  /** Where it came in: the chat, and the id that the round has in an inspector. */
  readonly log: Log;
  readonly round: string;
}

export const byCost = (a: Amount, b: Amount): number => b.cost - a.cost || b.tokens - a.tokens;

export const sumOfAmounts = (amounts: readonly Amount[]): Amount => ({
  tokens: amounts.reduce((sum, { tokens }) => sum + tokens, 0),
  cost: amounts.reduce((sum, { cost }) => sum + cost, 0),
});

/**
 * What a prompt costs from its start up to a place, in US dollars. A count may be more than the bill, so a place may lie
 * before the start, where the first price holds.
 */
export function costUpTo(place: number, stretches: readonly Stretch[]): number {
  if (place < 0) return (place * (stretches.find(({ tokens }) => tokens)?.price ?? 0)) / 1e6;
  let cost = 0;
  let left = place;
  for (const { tokens, price } of stretches) {
    cost += Math.min(left, tokens) * price;
    if (left <= tokens) break;
    left -= tokens;
  }
  return cost / 1e6;
}

let charges = 0;

/**
 * Charges each part at the price of its place in the cache, and gives what is left of the bill. What a log lacks is
 * nearly always at the start of the prompt, so the parts are laid out to end where the bill does.
 */
export function charge(parts: readonly Placed<PartCost>[], billed: number, stretches: readonly Stretch[]): Amount {
  const unexplained = billed - parts.reduce((sum, { tokens }) => sum + tokens, 0);
  const unexplainedCost = costUpTo(unexplained, stretches);
  charges++;
  let place = unexplained;
  let costSoFar = unexplainedCost;
  for (const { record, tokens } of parts) {
    place += tokens;
    const cost = costUpTo(place, stretches);
    record.tokens += tokens;
    record.cost += cost - costSoFar;
    // Framing stands in several places of one request.
    if (record.lastCharge !== charges) record.rounds++;
    record.lastCharge = charges;
    costSoFar = cost;
  }
  return { tokens: unexplained, cost: unexplainedCost };
}

export const shownFileOf = ({ file, log }: Pick<PartCost, 'file' | 'log'>): string | undefined =>
  file && shortPath(log.workspace, file);

/** These come again in every chat, and are of interest as one. */
const standingLayers: readonly LayerId[] = ['system', 'instructions', 'tools', 'memory', 'framing'];

export const isStanding = ({ layer }: Pick<PartCost, 'layer'>): boolean => standingLayers.includes(layer);

/** Gathers the parts of many chats. One that stands in several is one row, which leads to where it cost most. */
export class PartRanking {
  private readonly standing = new Map<string, { sum: PartCost; costliest: PartCost }>();
  private readonly others: PartCost[] = [];

  add(part: PartCost): void {
    if (!part.tokens) return;
    if (!isStanding(part)) {
      this.others.push(part);
      return;
    }
    const identity = JSON.stringify([part.log.agent, part.layer, part.label, part.file]);
    const known = this.standing.get(identity);
    if (!known) {
      this.standing.set(identity, { sum: { ...part }, costliest: part });
      return;
    }
    known.sum.tokens += part.tokens;
    known.sum.cost += part.cost;
    // Several parts of one request may share a name, as reminders do. Their round counts once.
    const laterRounds = Math.max(0, part.lastCharge - known.sum.lastCharge);
    known.sum.rounds += Math.min(part.rounds, laterRounds);
    known.sum.lastCharge += laterRounds;
    if (byCost(part, known.costliest) < 0) known.costliest = part;
  }

  ranked(): PartCost[] {
    const merged = Array.from(this.standing.values(), ({ sum: { tokens, cost, rounds }, costliest }) => ({
      ...costliest,
      tokens,
      cost,
      rounds,
      size: Math.round(tokens / rounds),
    }));
    return [...merged, ...this.others].sort(byCost);
  }
}

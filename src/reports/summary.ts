/** As much of a report as a person reads, with the chats' titles. The editor and the terminal both show this. */
import { layerTitles, type LayerId } from '../shared/layers';
import { groupBy } from '../shared/lists';
import { keyOfLog, type Log } from '../sources/logs/log';
import { titlesOf } from '../sources/logs/titles';
import type { ChatOpening } from './measured-saving';
import { missCauseInWords, missCauseTitles } from './parts/cache-misses';
import { byCost, shownFileOf, sumOfAmounts, type Amount, type PartCost } from './parts/part-costs';
import type { AgentAdvice, Report } from './report';
import type { ChatTotals, TotalsReport } from './totals-report';

/** Where a click leads. */
export interface Place {
  /** The key of a log. */
  readonly chat: string;
  readonly round?: string;
  readonly part?: string;
}

interface PartRow extends Amount, Pick<PartCost, 'label' | 'size' | 'rounds'> {
  readonly layer: LayerId;
  readonly file?: string;
  readonly place: Place;
}

interface GroupRow extends Amount {
  readonly name: string;
  readonly layer?: LayerId;
  /** Of its costliest part. */
  readonly place: Place;
}

export interface ChatRow extends Omit<ChatTotals, 'subAgents' | 'log'> {
  readonly key: string;
  readonly agent: string;
  readonly title: string;
  readonly subAgents: { readonly count: number; readonly cost: number };
  readonly costliestPart?: PartRow;
}

export interface Summary extends Omit<TotalsReport, 'chats'>, Pick<Report, 'unexplained' | 'lacks'> {
  readonly chats: readonly ChatRow[];
  readonly chatCount: number;
  readonly parts: readonly PartRow[];
  readonly partCount: number;
  readonly groups: Readonly<Record<'layer' | 'tool' | 'server' | 'file', readonly GroupRow[]>>;
  readonly misses: readonly (Amount & {
    readonly cause: string;
    readonly chat: string;
    readonly at: number;
    readonly place: Place;
  })[];
  readonly missesByCause: readonly (Amount & { readonly name: string; readonly count: number })[];
  readonly advice: readonly (Omit<AgentAdvice, 'example'> & { readonly place: Place })[];
  readonly openings: readonly ChatOpening[];
  /** All that were read, by their keys. */
  readonly logs: ReadonlyMap<string, Log>;
}

const placeOf = ({ log, round, key }: PartCost): Place => ({ chat: keyOfLog(log), round, part: key });

function partRow(part: PartCost): PartRow {
  const { layer, label, size, rounds, tokens, cost } = part;
  return { layer, label, size, rounds, tokens, cost, file: shownFileOf(part), place: placeOf(part) };
}

export async function chatRows(
  chats: readonly ChatTotals[],
  secrets: readonly string[],
  costliestParts?: Report['costliestParts'],
): Promise<ChatRow[]> {
  const titles = await titlesOf(
    chats.map(({ log }) => log),
    secrets,
  );
  return chats.map(({ log, subAgents, ...chat }, index) => {
    const costliest = costliestParts?.get(log);
    return {
      ...chat,
      key: keyOfLog(log),
      agent: log.agent,
      title: titles[index] ?? '',
      subAgents: { count: subAgents.length, cost: subAgents.reduce((sum, { totals }) => sum + totals.cost, 0) },
      costliestPart: costliest && partRow(costliest),
    };
  });
}

/** Each list has at most `most` rows. */
export async function summaryOf(report: Report, secrets: readonly string[], most: number): Promise<Summary> {
  const { chats, parts, misses, advice, costliestParts, ...rest } = report;
  const grouped = (nameOf: (part: PartCost) => string | undefined) =>
    [...groupBy(parts, nameOf)]
      .flatMap(([name, own]) =>
        name ? { name, layer: own[0].layer, place: placeOf(own[0]), ...sumOfAmounts(own) } : [],
      )
      .sort(byCost)
      .slice(0, most);
  const shownMisses = misses.slice(0, most);
  const missedChats = await titlesOf(
    shownMisses.map(({ log }) => log),
    secrets,
  );
  const withoutLayer = (rows: readonly GroupRow[]) => rows.map(({ layer: _layer, ...row }) => row);
  return {
    ...rest,
    chats: await chatRows(chats.slice(0, most), secrets, costliestParts),
    chatCount: chats.length,
    logs: new Map(chats.flatMap((chat) => [chat, ...chat.subAgents]).map(({ log }) => [keyOfLog(log), log])),
    parts: parts.slice(0, most).map(partRow),
    partCount: parts.length,
    groups: {
      layer: grouped(({ layer }) => layerTitles[layer]),
      tool: withoutLayer(grouped(({ tool }) => tool)),
      server: withoutLayer(grouped(({ server }) => server)),
      file: withoutLayer(grouped(shownFileOf)),
    },
    misses: shownMisses.map(({ cause, log, round, ...miss }, index) => ({
      ...miss,
      chat: `${log.agent}: ${missedChats[index]}`,
      cause: missCauseInWords(cause),
      place: {
        chat: keyOfLog(log),
        round,
        part: cause.kind === 'change' && !cause.isRemoved ? cause.part.key : undefined,
      },
    })),
    missesByCause: [...groupBy(misses, ({ cause }) => cause.kind)]
      .map(([kind, own]) => ({ name: missCauseTitles[kind], count: own.length, ...sumOfAmounts(own) }))
      .sort(byCost),
    advice: advice.map(({ example, ...each }) => ({ ...each, place: placeOf(example) })),
  };
}

/** A report for the terminal. */
import type { Amount } from '../../reports/parts/part-costs';
import type { Report } from '../../reports/report';
import { chatRows, summaryOf, type ChatRow, type Summary } from '../../reports/summary';
import type { NamedTotals, TotalsReport } from '../../reports/totals-report';
import { excerpt } from '../../request/part';
import { layerTitles } from '../../shared/layers';
import { counted, figure, share } from '../../shared/numbers';
import {
  amountInWords,
  apiPricesNote,
  costInWords,
  daysCovered,
  noAdviceInWords,
  sizeAndRoundsInWords,
  unexplainedInWords,
} from '../../shared/report-words';
import { tokenKinds, tokenKindTitles } from '../../shared/token-kinds';
import { bar, printable } from '../terminal';

const nameWidth = 40;
const mostDays = 31;

const nameCell = (name: string) => excerpt(printable(name), nameWidth).padEnd(nameWidth);
const endOfPath = (file: string) => (file.length > nameWidth ? `…${file.slice(1 - nameWidth)}` : file);
const section = (lines: readonly string[], heading: string) => (lines.length ? ['', heading, ...lines] : []);
const outOf = (shown: number, all: number) => (shown < all ? ` (${figure(shown)} of ${figure(all)})` : '');

function totalsTable(title: string, rows: readonly NamedTotals[], withBars = false): string[] {
  const costliest = Math.max(...rows.map(({ totals }) => totals.cost)) || 1;
  const line = (name: string, cells: readonly string[]) =>
    nameCell(name) + cells.map((cell) => cell.padStart(15)).join('');
  return section(
    rows.map(({ name, totals }) => {
      const cells = line(name, [...tokenKinds.map((kind) => figure(totals[kind])), costInWords(totals)]);
      return withBars ? `${cells}  ${bar(totals.cost / costliest / 2)}` : cells;
    }),
    line(title, [...tokenKinds.map((kind) => tokenKindTitles[kind]), 'Cost']),
  );
}

function totalsLines(report: Omit<TotalsReport, 'chats'>, chats: readonly ChatRow[], chatCount: number): string[] {
  const { totals, days, models, agents } = report;
  const lastDays = days.slice(-mostDays);
  return [
    `${costInWords(totals)} for ${counted(totals.rounds, 'round')} in ${counted(chatCount, 'chat')}, ${daysCovered(days)}. ${apiPricesNote}`,
    ...tokenKinds.map(
      (kind) =>
        `  ${tokenKindTitles[kind].padEnd(16)}${figure(totals[kind]).padStart(15)} tokens${amountInWords({ tokens: totals[kind], cost: totals.costs[kind] }).padStart(12)}`,
    ),
    ...totalsTable(`By day${outOf(lastDays.length, days.length)}`, lastDays, true),
    ...totalsTable('By model', models),
    ...totalsTable('By agent', agents),
    ...totalsTable(
      `By chat, with sub-agents${outOf(chats.length, chatCount)}`,
      chats.map(({ agent, title, totals }) => ({ name: `${agent}: ${title}`, totals })),
    ),
  ];
}

export async function totalsText(report: TotalsReport, secrets: readonly string[], most: number): Promise<string> {
  const chats = await chatRows(report.chats.slice(0, most), secrets);
  return totalsLines(report, chats, report.chats.length).join('\n');
}

const amountLine = (name: string, amount: Amount, rest = '') =>
  `${nameCell(name)}${figure(amount.tokens).padStart(15)}${amountInWords(amount).padStart(15)}  ${rest}`.trimEnd();

const amountsHeading = (title: string) => `${title.padEnd(nameWidth)}${'Tokens'.padStart(15)}${'Cost'.padStart(15)}`;

function partsLines({ parts, partCount, groups, unexplained, lacks, totals }: Summary): string[] {
  const inputCost = totals.cost - totals.costs.output;
  const group = (title: string, rows: Summary['groups']['layer']) =>
    section(
      rows.map((row) => amountLine(row.name, row, `${share(row.cost, inputCost)} of the input’s cost`)),
      amountsHeading(title),
    );
  return [
    ...section(
      parts.map((part) => amountLine(part.label, part, `${layerTitles[part.layer]}, ${sizeAndRoundsInWords(part)}`)),
      amountsHeading(`Costliest parts${outOf(parts.length, partCount)}`),
    ),
    ...group('By layer', groups.layer),
    amountLine('Unexplained', unexplained, unexplainedInWords(lacks)),
    ...group('By tool', groups.tool),
    ...group('By MCP server', groups.server),
    ...group(
      'By file',
      groups.file.map((row) => ({ ...row, name: endOfPath(row.name) })),
    ),
  ];
}

export async function fullText(report: Report, secrets: readonly string[], most: number): Promise<string> {
  const summary = await summaryOf(report, secrets, most);
  const { misses, advice } = summary;
  const hasEdits = advice.some(({ targets }) => targets.length);
  return [
    ...totalsLines(summary, summary.chats, summary.chatCount),
    ...partsLines(summary),
    ...section(
      misses.map((miss) =>
        amountLine(new Date(miss.at).toLocaleString(), miss, `${miss.cause} (${excerpt(miss.chat, nameWidth)})`),
      ),
      amountsHeading(`Cache misses${outOf(misses.length, report.misses.length)}`),
    ),
    '',
    advice.length ? 'Advice, with what it would have saved' : noAdviceInWords,
    ...advice.map(
      (each) =>
        `${amountInWords(each).padStart(10)}  ${each.agent}${each.project ? ` in ${each.project.workspace}` : ''}: ${each.message}`,
    ),
    ...(hasEdits ? ['', '--patch prints the edits to the agents’ settings.'] : []),
  ]
    .map(printable)
    .join('\n');
}

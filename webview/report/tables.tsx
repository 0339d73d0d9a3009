import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Place } from '../../src/reports/summary';
import { layerTitles } from '../../src/shared/layers';
import { compact, counted, dollars, figure, share } from '../../src/shared/numbers';
import { amountInWords, costInWords, lacksInWords, sizeAndRoundsInWords } from '../../src/shared/report-words';
import { tokenKinds, tokenKindTitles } from '../../src/shared/token-kinds';
import type { ReportView } from '../../src/views/screens/report';
import { LinkButton } from '../controls/controls';
import { act, post } from '../shared/host';
import { Swatch } from '../shared/layer-bar';
import { Choices } from './choices';

export type Summary = NonNullable<ReportView['summary']>;

export const open = (place: Place): void => post({ type: 'openPlace', ...place });

const rowsAtFirst = 10;

interface Row {
  readonly name: string;
  readonly swatch?: ComponentChildren;
  readonly remark?: string;
  readonly onOpen?: () => void;
  readonly cells: readonly string[];
}

/** `all` is how many rows there are, where the report has only the costliest. The last column is always shown. */
function Table({
  headings,
  rows,
  all = rows.length,
  last,
}: {
  headings: readonly string[];
  rows: readonly Row[];
  all?: number;
  last?: Row;
}) {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? rows : rows.slice(0, rowsAtFirst);
  if (!rows.length && !last) return <p class="muted">There are none.</p>;
  return (
    <>
      <table>
        <thead>
          <tr>
            {headings.map((heading, index) => (
              <th key={heading} scope="col" class={index ? 'number' : undefined}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...shown, ...(last ? [last] : [])].map(({ name, swatch, remark, onOpen, cells }, index) => (
            <tr key={index}>
              <td>
                <div class="line name" title={[name, remark].filter(Boolean).join('\n')}>
                  {swatch}
                  {onOpen ? <LinkButton onClick={onOpen}>{name}</LinkButton> : <span>{name}</span>}
                  <span class="muted clip">{remark}</span>
                </div>
              </td>
              {cells.map((cell, column) => (
                <td key={column} class="number">
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {shown.length < rows.length && <LinkButton onClick={() => setWhole(true)}>Show more</LinkButton>}
      {isWhole && rows.length < all && (
        <p class="muted">
          These are the costliest {rows.length} of {figure(all)}.
        </p>
      )}
    </>
  );
}

const groupings = [
  { id: 'part', title: 'Part' },
  { id: 'layer', title: 'Layer' },
  { id: 'tool', title: 'Tool' },
  { id: 'server', title: 'MCP server' },
  { id: 'file', title: 'File' },
] as const;

export function Parts({ summary: { parts, partCount, groups, totals, unexplained, lacks } }: { summary: Summary }) {
  const [by, setBy] = useState<(typeof groupings)[number]['id']>('part');
  const inputCost = totals.cost - totals.costs.output;
  const cellsOf = (amount: { tokens: number; cost: number }) => [
    compact(amount.tokens),
    share(amount.cost, inputCost),
    amountInWords(amount),
  ];
  const rows: Row[] =
    by === 'part'
      ? parts.map((part) => ({
          name: part.label,
          swatch: <Swatch layer={part.layer} />,
          remark: `${layerTitles[part.layer]} · ${sizeAndRoundsInWords(part)}`,
          onOpen: () => open(part.place),
          cells: cellsOf(part),
        }))
      : groups[by].map((group) => ({
          name: group.name,
          swatch: group.layer && <Swatch layer={group.layer} />,
          onOpen: () => open(group.place),
          cells: cellsOf(group),
        }));
  const addsUp = by === 'part' || by === 'layer';
  return (
    <section aria-label="Parts">
      <div class="line wrap">
        <h2 class="grow">What the input was spent on</h2>
        <Choices label="Group by" choices={groupings} chosen={by} onChoose={setBy} />
      </div>
      <Table
        key={by}
        headings={[groupings.find(({ id }) => id === by)?.title ?? '', 'Tokens', 'Share', 'Cost']}
        rows={rows}
        all={by === 'part' ? partCount : undefined}
        last={
          addsUp
            ? { name: 'Unexplained', remark: 'billed, but not in the logs', cells: cellsOf(unexplained) }
            : undefined
        }
      />
      {addsUp && lacks.length > 0 && (
        <p class="muted">
          {lacksInWords(lacks)} To see all that is sent, and switch off what you do not need,{' '}
          <LinkButton onClick={() => act('captureAgent')}>capture the agent</LinkButton>.
        </p>
      )}
    </section>
  );
}

export function Misses({ summary: { misses, missesByCause } }: { summary: Summary }) {
  const rows = misses.map((miss) => ({
    name: miss.cause,
    remark: `${new Date(miss.at).toLocaleString()} · ${miss.chat}`,
    onOpen: () => open(miss.place),
    cells: [compact(miss.tokens), amountInWords(miss)],
  }));
  return (
    <section aria-label="Cache misses">
      <h2>Cache misses</h2>
      {rows.length > 0 && (
        <p class="muted">
          {missesByCause
            .map((cause) => `${cause.name}: ${figure(cause.count)}, for ${amountInWords(cause)}`)
            .join(' · ')}
        </p>
      )}
      <Table
        headings={['Cause', 'Tokens', 'Extra cost']}
        rows={rows}
        all={missesByCause.reduce((sum, { count }) => sum + count, 0)}
      />
    </section>
  );
}

const breakdowns = [
  { id: 'chats', title: 'Chat' },
  { id: 'days', title: 'Day' },
  { id: 'models', title: 'Model' },
  { id: 'agents', title: 'Agent' },
] as const;

export function Totals({ summary }: { summary: Summary }) {
  const [by, setBy] = useState<(typeof breakdowns)[number]['id']>('chats');
  const cellsOf = (totals: Summary['totals']) => [
    ...tokenKinds.map((kind) => compact(totals[kind])),
    costInWords(totals),
  ];
  const rows: Row[] =
    by === 'chats'
      ? summary.chats.map(({ key, title, agent, to, subAgents, totals }) => ({
          name: title,
          remark: [
            agent,
            new Date(to).toLocaleDateString(),
            ...(subAgents.count
              ? [`with ${counted(subAgents.count, 'sub-agent')} for ${dollars(subAgents.cost)}`]
              : []),
          ].join(' · '),
          onOpen: () => post({ type: 'reportOnChat', chat: key }),
          cells: cellsOf(totals),
        }))
      : (by === 'days' ? summary.days.toReversed() : summary[by]).map(({ name, totals }) => ({
          name,
          cells: cellsOf(totals),
        }));
  return (
    <section aria-label="Totals">
      <div class="line wrap">
        <h2 class="grow">Totals</h2>
        <Choices label="Totals by" choices={breakdowns} chosen={by} onChoose={setBy} />
      </div>
      <Table
        key={by}
        headings={[
          breakdowns.find(({ id }) => id === by)?.title ?? '',
          ...tokenKinds.map((kind) => tokenKindTitles[kind]),
          'Cost',
        ]}
        rows={rows}
        all={by === 'chats' ? summary.chatCount : undefined}
      />
    </section>
  );
}

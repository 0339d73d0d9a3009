import { render } from 'preact';
import { counted } from '../../src/shared/numbers';
import {
  amountInWords,
  apiPricesNote,
  costInWords,
  daysCovered,
  sizeAndRoundsInWords,
} from '../../src/shared/report-words';
import type { ReportScope, ReportView } from '../../src/views/screens/report';
import { Button, IconButton, LinkButton } from '../controls/controls';
import '../shared/base.css';
import { act, post, useView } from '../shared/host';
import { Notices } from '../shared/notices';
import { AdviceList, FixList } from './advice';
import { Chart, Kinds } from './chart';
import { Choices } from './choices';
import './report.css';
import { Misses, open, Parts, Totals, type Summary } from './tables';

const scopeTitles: Record<ReportScope, string> = {
  chat: 'One chat',
  workspace: 'This workspace',
  all: 'All workspaces',
};
const periods = [
  { id: 0, title: 'All days' },
  { id: 30, title: '30 days' },
  { id: 7, title: '7 days' },
];

function Report() {
  const view = useView<ReportView>();
  if (!view) return null;
  const { scope, scopes, days, progress, notices, summary, advice, fixes } = view;
  const hasRounds = summary !== undefined && summary.totals.rounds > 0;
  return (
    <main class="report">
      <div class="line wrap toolbar">
        <Choices
          label="Chats"
          choices={scopes.map((id) => ({ id, title: scopeTitles[id] }))}
          chosen={scope}
          onChoose={(chosen) => post({ type: 'chooseReport', scope: chosen })}
        />
        <span class="grow" />
        <Choices
          label="Days"
          choices={periods}
          chosen={days}
          onChoose={(chosen) => post({ type: 'chooseReport', days: chosen })}
        />
        <IconButton icon="refresh" title="Refresh" onClick={() => post({ type: 'chooseReport' })} />
      </div>
      {progress !== undefined && (
        <div class="line">
          <span>Reading logs…</span>
          <progress class="grow" aria-label="Logs read" value={progress} />
          <Button onClick={() => post({ type: 'cancelReport' })}>Cancel</Button>
        </div>
      )}
      {hasRounds && <Headline summary={summary} isOneChat={scope === 'chat'} />}
      <Notices notices={notices} />
      {summary && !hasRounds && <Nothing summary={summary} />}
      {hasRounds && <Kinds totals={summary.totals} />}
      {hasRounds && summary.days.length > 1 && <Chart days={summary.days} />}
      <FixList fixes={fixes} />
      {hasRounds && (
        <>
          <AdviceList advice={advice} />
          <Parts summary={summary} />
          <Misses summary={summary} />
          <Totals summary={summary} />
        </>
      )}
    </main>
  );
}

function Headline({
  summary: { totals, chats, chatCount, days },
  isOneChat,
}: {
  summary: Summary;
  isOneChat: boolean;
}) {
  const [chat] = chats;
  const part = chat?.costliestPart;
  return (
    <header>
      <div class="line wrap">
        <h1>{costInWords(totals)}</h1>
        <span>
          {counted(totals.rounds, 'round')} in {counted(chatCount, 'chat')}, {daysCovered(days)}.
        </span>
        <span class="muted">{apiPricesNote}</span>
      </div>
      {chat && (
        <p>
          {isOneChat ? `“${chat.title}”.` : `The costliest chat is “${chat.title}”, at ${costInWords(chat.totals)}.`}{' '}
          {part && (
            <>
              Its costliest part is <LinkButton onClick={() => open(part.place)}>{part.label}</LinkButton>:{' '}
              {sizeAndRoundsInWords(part)}, {amountInWords(part)}.
            </>
          )}
        </p>
      )}
    </header>
  );
}

function Nothing({ summary: { lookedIn, otherChats } }: { summary: Summary }) {
  return (
    <section>
      <h1>No billed round was found</h1>
      {otherChats > 0 && <p>Other workspaces or earlier days have {counted(otherChats, 'chat')}.</p>}
      {lookedIn.length > 0 && <p>These places were looked in:</p>}
      <ul class="mono">
        {lookedIn.map((place) => (
          <li key={place}>{place}</li>
        ))}
      </ul>
      <Button onClick={() => act('addLogFolder')}>Add a Folder…</Button>
    </section>
  );
}

render(<Report />, document.getElementById('root') ?? document.body);

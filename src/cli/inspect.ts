import type { Reply } from '../formats/reply';
import type { Chat } from '../rounds/chat';
import { roundTitle, unexplainedIn } from '../rounds/transcript';
import { figure } from '../shared/numbers';
import { lacksInWords, unexplainedInWords } from '../shared/report-words';
import { chatsOf, type AnalysedRound } from './inputs';
import type { InputOptions } from './options';
import { placedRounds } from './origins';
import { roundReport } from './round-json';
import { table } from './table';
import { printable } from './terminal';

interface Options extends InputOptions {
  readonly json?: boolean;
  readonly body?: boolean;
}

export async function inspectCommand(question: string, options: Options): Promise<void> {
  const chats = await chatsOf(question, options);
  if (options.body) {
    for (const { recorded } of chats) await printBodies(recorded.chat);
    return;
  }
  const isModelAssumed = options.model === undefined && options.request === undefined;
  let isFirst = true;
  for await (const placed of placedRounds(chats, options)) {
    const { round, inspection, money, origins } = placed;
    if (options.json) {
      console.log(JSON.stringify(roundReport(placed)));
      continue;
    }
    const heading = headingOf(placed, chats.length);
    if (heading) console.log(`${isFirst ? '' : '\n'}${printable(heading)}`);
    isFirst = false;
    const outcome = outcomeOf(round.reply);
    if (outcome) console.log(printable(outcome));
    const unexplained = unexplainedIn(round, inspection);
    console.log(table(inspection, { cost: money.cost, isModelAssumed, origins, unexplained }));
    if (unexplained)
      console.log(`Unexplained: ${figure(unexplained.tokens)} tokens. ${unexplainedInWords(unexplained.lacks)}`);
    else if (round.request.captured?.rebuilt?.lacks.length)
      console.log(lacksInWords(round.request.captured.rebuilt.lacks));
  }
}

function outcomeOf(reply: Reply | undefined): string | undefined {
  if (reply?.stop === 'failed') return `The call failed. ${reply.error ?? ''}`;
  return reply?.usage && `Billed ${figure(reply.usage.input)} tokens of input`;
}

function headingOf({ chat: { recorded, number, parent }, round }: AnalysedRound, chats: number): string | undefined {
  const { length } = recorded.chat.transcript.allRounds;
  const ofRound = `${roundTitle(round)} of ${length}`;
  if (chats === 1) return length > 1 ? ofRound : undefined;
  return `${ofRound} in chat ${number} of ${chats}${parent ? `, a sub-agent of chat ${parent}` : ''} (${recorded.title})`;
}

async function printBodies(chat: Chat): Promise<void> {
  for (const round of chat.transcript.allRounds) {
    const request = await chat.loadRequest(round.request);
    for (const { label, leftOut } of request.labels)
      if (leftOut) console.error(printable(`left out: ${label}: ${leftOut.text}`));
    process.stdout.write(request.body);
  }
}

import { roundTitle } from '../rounds/transcript';
import { analysedRounds, chatOf } from './inputs';
import type { InputOptions } from './options';
import { roundReport } from './report';
import { printable, table } from './table';

interface Options extends InputOptions {
  readonly json?: boolean;
  readonly body?: boolean;
}

export async function inspectCommand(question: string, options: Options): Promise<void> {
  const recorded = await chatOf(question, options);
  const { chat } = recorded;
  const { allRounds } = chat.transcript;
  if (options.body) {
    for (const request of allRounds.map((round) => chat.requestOf(round.request))) {
      for (const { label, leftOut } of request.labels)
        if (leftOut) console.error(printable(`left out: ${label}: ${leftOut.text}`));
      process.stdout.write(request.body);
    }
    return;
  }
  const assumed = options.model === undefined && options.request === undefined;
  for await (const analysed of analysedRounds(recorded)) {
    const { round, inspection, money } = analysed;
    if (options.json) {
      console.log(JSON.stringify(roundReport(analysed)));
      continue;
    }
    if (allRounds.length > 1) console.log(`${round.position ? '\n' : ''}${roundTitle(round)} of ${allRounds.length}`);
    console.log(table(inspection, money, assumed));
  }
}

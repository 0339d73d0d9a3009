/** The chat that a command line names: assembled from a workspace, or read from a file. */
import { largestBodyBytes } from '../formats/json';
import { forecastCache } from '../inspection/cache';
import { moneyOf, type Money } from '../inspection/cost';
import { checksOf } from '../inspection/findings/check';
import type { Checks } from '../inspection/findings/rule';
import type { Inspected } from '../inspection/inspection';
import { modelAt } from '../request/seal';
import type { Round } from '../rounds/transcript';
import { chatInText, textIn } from '../sources/files/read-chat';
import { RecordedChat } from '../sources/recorded-chat';
import { configuredReserve } from '../workspace/config';
import { InputError, reasonOf } from '../workspace/errors';
import { readBytes } from '../workspace/text-file';
import { assembledChat } from './assemble';
import type { InputOptions } from './options';
import { printable } from './table';
import { environmentOf, naming, sourcesAt, standardInput } from './workspace';

export interface AnalysedRound extends Inspected {
  readonly round: Round;
  /** With a cold cache. */
  readonly money: Money;
}

export async function chatOf(question: string, options: InputOptions): Promise<RecordedChat> {
  const { request: file, maxTokens } = options;
  const sources = await sourcesAt(options.root);
  const reserve = await configuredReserve(sources);
  if (file !== undefined && question) throw new InputError('a question cannot be given with --request');
  const environment = environmentOf(sources);
  const chat =
    file === undefined
      ? await assembledChat(question, options, sources, reserve)
      : await naming(
          `--request ${file}`,
          textOfFile(file).then((text) => chatInText(file, text, environment, { ...options, reserve })),
        );
  if (!chat.transcript.allRounds.length) throw new InputError(`--request ${file}: the chat has sent no round`);
  if (chat.damagedLines.length) fail(`--request ${file}: the chat is damaged at line ${chat.damagedLines.join(', ')}`);
  const configured = await checksOf(sources);
  // A limit on the command line is meant to fail the run.
  const checks: Checks = maxTokens
    ? {
        ...configured,
        budgets: { ...configured.budgets, total: maxTokens },
        severities: { ...configured.severities, budget: 'error' },
      }
    : configured;
  return new RecordedChat(chat, environment, undefined, () => Promise.resolve(checks));
}

/** Every round that was sent, in order. One whose copy is damaged is reported, and the rest are still given. */
export async function* analysedRounds({ chat, inspections }: RecordedChat): AsyncGenerator<AnalysedRound> {
  for (const round of chat.transcript.allRounds) {
    const inspected = await inspections.ofRound(round).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      fail(`round ${round.round}: ${reasonOf(error)}`);
    });
    if (!inspected) continue;
    const { inspection } = inspected;
    const cold = { ...inspection, forecast: forecastCache(inspection, undefined) };
    yield { ...inspected, round, money: moneyOf(cold, modelAt(round.request, []), 0) };
  }
}

function fail(message: string): void {
  console.error(printable(`error: ${message}`));
  process.exitCode = 2;
}

async function textOfFile(file: string): Promise<string> {
  return textIn(await (file === '-' ? standardInput(largestBodyBytes) : readBytes(file, largestBodyBytes)));
}

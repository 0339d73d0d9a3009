/** What `replay`, `why` and `test` share: where requests go, within which limits, and which round they start from. */
import { Batch } from '../../experiments/batch/batch';
import { experimenter, type ExperimentEnvironment } from '../../experiments/experimenter';
import { maskedVariantOf, type Variant } from '../../experiments/variant/variant';
import { formatIds, type FormatId } from '../../formats/formats';
import type { ModelSettings } from '../../formats/model-settings';
import { baseUrlFor, presetFor } from '../../formats/presets';
import { baseUrlSchema } from '../../models/options';
import type { Request } from '../../request/request';
import type { BatchEnd } from '../../rounds/log/experiment-data';
import type { Round } from '../../rounds/transcript';
import { counted, dollars } from '../../shared/numbers';
import { lacksInWords } from '../../shared/report-words';
import { describeIssues, InputError } from '../../workspace/errors';
import { chatsInFile, fail } from '../inputs';
import { printable } from '../terminal';
import { environmentOf, sourcesAt } from '../workspace';

export interface SendingOptions {
  readonly root: string;
  readonly upstream: string;
  readonly model?: string;
  readonly format?: FormatId;
  readonly maxRequests?: number;
  readonly maxCost?: number;
  readonly json?: boolean;
}

export interface RoundOptions extends SendingOptions {
  readonly request: string;
  readonly round?: number;
}

export const note = (message: string): void => console.error(printable(`note: ${message}`));

export async function environmentFor({ root, upstream }: SendingOptions): Promise<ExperimentEnvironment> {
  const { error } = baseUrlSchema.safeParse(upstream);
  if (error) throw new InputError(`--upstream ${describeIssues(error)}`);
  return { ...environmentOf(await sourcesAt(root)), experimenter };
}

/** The flags come before what the round or the test names. */
export function modelFor(own: { model: string; format: Request['format'] }, options: SendingOptions): ModelSettings {
  const model = options.model ?? own.model;
  if (!model) throw new InputError('the request names no model, so give one with --model');
  const format = options.format ?? formatIds.find((id) => id === own.format) ?? presetFor(model).format;
  return { model, format, baseUrl: baseUrlFor(format, options.upstream) };
}

/** Rounds are numbered as `inspect --json` prints them. */
export async function chosenRound(
  { request: file, round: number }: RoundOptions,
  environment: ExperimentEnvironment,
): Promise<{ round: Round; request: Request }> {
  const chats = await chatsInFile(file, `--request ${file}`, environment, {});
  const rounds = chats
    .flatMap(({ chat, positions }) =>
      chat.transcript.allRounds.map((round) => ({ chat, round, at: positions[round.position] ?? 0 })),
    )
    .sort((a, b) => a.at - b.at);
  const chosen = rounds.at(number === undefined ? -1 : number - 1);
  if (!chosen)
    throw new InputError(
      `--request ${file}: it has ${rounds.length ? `only ${counted(rounds.length, 'round')}` : 'no round'}`,
    );
  const { chat, round } = chosen;
  const { lacks = [] } = round.request.captured?.rebuilt ?? {};
  if (lacks.length) note(lacksInWords(lacks));
  return { round, request: await chat.loadRequest(round.request) };
}

export async function variantFor(
  { round, request }: { round: Round; request: Request },
  options: SendingOptions,
  environment: ExperimentEnvironment,
): Promise<Variant> {
  const variant = await maskedVariantOf(
    request,
    modelFor(round.request, options),
    environment,
    round.reply?.usage?.input,
  );
  variant.notes.forEach(note);
  return variant;
}

/** Ctrl+C stops it, so that what has been learnt is still printed. */
export function batchFor(
  { maxRequests, maxCost }: SendingOptions,
  defaultRequests = Infinity,
  onChange?: () => void,
): Batch {
  const stop = new AbortController();
  process.once('SIGINT', () => stop.abort());
  let notedPause: string | undefined;
  const batch: Batch = new Batch({
    limits: { requests: maxRequests ?? defaultRequests, cost: maxCost },
    signal: stop.signal,
    accessTo: () => Promise.resolve({ key: process.env.CONTEXT_INSPECTOR_API_KEY?.trim() }),
    onChange() {
      const { pausedFor = notedPause } = batch;
      if (pausedFor !== notedPause) note(`Waiting, and then trying again. ${pausedFor}`);
      notedPause = pausedFor;
      onChange?.();
    },
  });
  return batch;
}

export function spentInWords({ sent, failed, cost }: Batch): string {
  const failures = failed ? `, of which ${failed} failed` : '';
  return `${counted(sent, 'request')}${failures}${cost === undefined ? '' : `, ${dollars(cost)}`}`;
}

/** Says why a batch ended early. Only a failure is an error. */
export function reportEnd({ kind, message = '', needsSetUp }: BatchEnd): void {
  const flags = needsSetUp ? ' The model is set with --upstream, --model, --format and CONTEXT_INSPECTOR_API_KEY.' : '';
  if (kind === 'failed') fail(message + flags);
  else if (kind !== 'done') note(message);
  if (kind === 'stopped') process.exitCode = 130;
}

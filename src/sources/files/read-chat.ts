/** Whatever a file holds, as a chat in memory. The file is never written to. */
import { nodeFinder } from '../../formats/json';
import { partsOf, type Finding, type Inspected } from '../../inspection/inspection';
import { windowOf } from '../../models/catalogue';
import type { Request } from '../../request/request';
import { modelAt } from '../../request/seal';
import { Chat } from '../../rounds/chat';
import type { Entry, RoundFacts } from '../../rounds/log/entries';
import { isLog, readLog } from '../../rounds/log/log-file';
import type { Round } from '../../rounds/transcript';
import { InputError } from '../../workspace/errors';
import type { SourceEnvironment } from '../analyst';
import { withKeys } from '../recorded-chat';
import { lineCounter, readRequests, type BadLine, type Overrides } from './bodies';
import { markedText } from './text';

export interface FileReading extends Overrides {
  /** In place of each model's own. */
  readonly window?: number;
  /** For the reply, where a request sets no limit. */
  readonly reserve?: number;
  /** Told why each of the chat's `damagedLines` could not be read, in a file of requests. */
  readonly onBadLine?: (bad: BadLine) => void;
}

/** A log tells a torn line from a damaged one by itself, so its bad bytes need no mark. */
export const textIn = (bytes: Uint8Array): string =>
  isLog(new TextDecoder().decode(bytes.subarray(0, 200))) ? new TextDecoder().decode(bytes) : markedText(bytes);

export function chatInText(
  name: string,
  text: string,
  environment: SourceEnvironment,
  options: FileReading = {},
): Promise<Chat> {
  return isLog(text) ? chatOfLog(text, environment, options) : chatOfBodies(name, text, environment, options);
}

async function chatOfLog(text: string, { analyst }: SourceEnvironment, options: FileReading): Promise<Chat> {
  const { entries, damagedLines } = await readLog(text);
  const overridden = entries.map((entry): Entry => {
    if (entry.type !== 'request') return entry;
    const { model = entry.model, format = entry.format, window: size = entry.window.size } = options;
    if (format !== entry.format) throw new InputError(`it is a chat in ${entry.format}, not ${format}`);
    return { ...entry, model, window: { ...entry.window, size } };
  });
  return withKeys(await Chat.inMemory({ entries: overridden, damagedLines }), analyst);
}

/** Bare bodies say nothing of their chats, so each is taken to follow the one before it. */
async function chatOfBodies(
  name: string,
  text: string,
  { analyst, preferences }: SourceEnvironment,
  options: FileReading,
): Promise<Chat> {
  const damagedLines: number[] = [];
  const requests = readRequests(text, options, (bad) => {
    damagedLines.push(bad.line);
    options.onBadLine?.(bad);
  });
  const rounds: { request: Request; facts: RoundFacts }[] = [];
  for (const { line, ...unlabelled } of requests) {
    const { model, maxOutputTokens, window: asked } = await analyst.modelNamedBy(unlabelled);
    const labels = (await analyst.labelling(unlabelled, rounds.at(-1)?.request)).labels;
    const listed = modelAt({ model, url: '' }, preferences().models);
    const size = options.window ?? asked ?? listed.window;
    const window = windowOf({ ...listed, maxOutputTokens, window: size }, options.reserve);
    rounds.push({
      request: { ...unlabelled, labels },
      facts: { model, window, captured: { client: name, keyed: true, line } },
    });
  }
  const chat = Chat.ofRequests(name, rounds);
  chat.damagedLines = damagedLines;
  return chat;
}

/** For a round of a file of requests, finds the line of that file on which a finding stands. */
export function lineFinder(
  { request: stored }: Round,
  { request, inspection }: Inspected,
): (at: Pick<Finding, 'part' | 'bodyPath'>) => number {
  const { body } = request;
  const firstLine = stored.captured?.line ?? 1;
  if (!body.includes('\n')) return () => firstLine;
  const nodeAt = nodeFinder(body);
  const paths = new Map(partsOf(inspection).map(({ key, path }) => [key, path]));
  const lineAt = lineCounter({ text: body, line: firstLine });
  return ({ part = '', bodyPath = paths.get(part) ?? '' }) => lineAt(nodeAt(bodyPath)?.offset ?? 0);
}

/** The requests that a command line names: assembled from a workspace, or read from a file. */
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { assemble } from '../chat/prompt/assemble';
import { gatherContext } from '../chat/prompt/context/context';
import { nestedPattern } from '../chat/prompt/context/rule-files';
import type { Attachment } from '../chat/prompt/question/attachment';
import { gatherDocuments, type Sources } from '../chat/prompt/question/documents';
import { foundFor } from '../chat/prompt/question/found';
import { Servers } from '../chat/tools/mcp/servers';
import { loadToolbox, type Toolbox } from '../chat/tools/toolbox';
import { modelNamedBy } from '../formats/formats';
import { assumedModel, type FormatId } from '../formats/model-settings';
import { anthropicUrl } from '../formats/presets';
import { instructionFiles } from '../inspection/arrival';
import { forecastCache } from '../inspection/cache';
import { checksOf, judged } from '../inspection/findings/check';
import { inspect } from '../inspection/inspect';
import type { Inspection } from '../inspection/inspection';
import { countTexts } from '../inspection/measure';
import { familyOf } from '../models/billing';
import { windowOf, type Listed, type Window } from '../models/catalogue';
import type { AnyRequest } from '../request/request';
import { requestUrl, seal } from '../request/seal';
import { largestBodyBytes, readRequests } from '../sources/files/bodies';
import { moneyOf } from '../views/inspector/money';
import { configuredReserve } from '../workspace/config';
import { InputError } from '../workspace/errors';
import { decodeText, readBytes } from '../workspace/text-file';
import { printable } from './table';
import { naming, reportIndex, retrieverFor, sourcesAt, standardInput } from './workspace';

export interface InputOptions {
  readonly root: string;
  readonly file?: readonly string[];
  readonly request?: string;
  readonly model?: string;
  readonly format?: FormatId;
  readonly window?: number;
  readonly mcp?: boolean;
  readonly meaning?: string;
  readonly maxTokens?: number;
}

export interface Input {
  readonly request: AnyRequest;
  readonly model: Listed;
  readonly window: Window;
}

export async function inputsOf(question: string, options: InputOptions): Promise<Input[]> {
  const sources = await sourcesAt(options.root);
  const reserve = await configuredReserve(sources);
  if (options.request === undefined) return [await assembled(question, options, sources, reserve)];
  if (question) throw new InputError('a question cannot be given with --request');
  const requests = await naming(`--request ${options.request}`, requestsIn(options.request, options));
  return requests.map((request) => {
    const model = { ...modelNamedBy(request), window: options.window };
    return { request, model, window: windowOf(model, reserve) };
  });
}

/** Each request is checked against the one before, and priced with a cold cache. */
export async function* inspected(inputs: readonly Input[], { root, maxTokens, request: file }: InputOptions) {
  const sources = await sourcesAt(root);
  const configured = {
    ...(await checksOf(sources)),
    instructions: file === undefined ? undefined : await instructionFiles(sources),
  };
  const checks = { ...configured, budgets: { ...configured.budgets, ...(maxTokens && { total: maxTokens }) } };
  // A limit on the command line is meant to fail the run.
  if (maxTokens) checks.severities = { ...checks.severities, budget: 'error' };
  let before: Inspection | undefined;
  for (const { request, model, window } of inputs) {
    const inspection = await inspect(request, window, checks);
    const forecast = forecastCache(
      inspection,
      before && { inspection: before, at: 0, sameModel: before.model === inspection.model },
    );
    const money = moneyOf({ inspection, forecast: forecastCache(inspection, undefined) }, model, 0);
    yield { request, inspection: judged({ inspection, forecast }, checks), money };
    before = inspection;
  }
}

async function assembled(
  question: string,
  options: InputOptions,
  sources: Sources,
  reserve: number | undefined,
): Promise<Input> {
  const attachments = await Promise.all(
    (options.file ?? []).map(async (given, index): Promise<Attachment> => {
      const file = path.resolve(options.root, given);
      return {
        id: String(index),
        kind: (await naming(`--file ${given}`, stat(file))).isDirectory() ? 'folder' : 'file',
        file,
      };
    }),
  );
  const { model: name = assumedModel.model } = options;
  const { format = familyOf(name).rules.maker === 'anthropic' ? 'anthropic-messages' : assumedModel.format } = options;
  const settings = {
    model: name,
    format,
    baseUrl: format === 'anthropic-messages' ? anthropicUrl : assumedModel.baseUrl,
  };
  const model = { model: name, window: options.window };
  const window = windowOf(model, reserve);
  const retriever = await retrieverFor(sources, options.meaning);
  const context = await gatherContext(sources, await retriever.filesMatching(nestedPattern));
  const message = {
    kind: 'user',
    id: 'question',
    text: question,
    documents: await gatherDocuments(sources, attachments),
  } as const;
  const count = (texts: readonly string[]) => countTexts(name, texts);
  const found = await foundFor(message, { context, turns: [], choices: [] }, { workspace: sources, retriever, count });
  reportIndex(retriever);
  const tools = await toolsOf(sources, options.mcp);
  const prompt = assemble({ context, tools, turns: [{ ...message, found }], choices: [] }, requestUrl(settings), name);
  return { request: seal(prompt, settings, window.reserve), model, window };
}

/** `--mcp` is the consent. The servers run only until they have listed their tools. */
async function toolsOf(sources: Sources, mcp = false): Promise<Toolbox> {
  const consents = { answersFor: () => Promise.resolve(mcp ? {} : undefined), whenOff: 'it starts only with --mcp' };
  const servers = new Servers(consents, () => undefined);
  try {
    await servers.settled(sources);
    const toolbox = await loadToolbox(sources, servers, false);
    for (const { name, status, output } of toolbox.servers) {
      if (status === 'failed' && output.trim())
        console.error(printable(`MCP server ${name} printed: ${output.trim()}`));
    }
    return toolbox;
  } finally {
    await servers.dispose();
  }
}

async function requestsIn(file: string, options: InputOptions): Promise<AnyRequest[]> {
  return readRequests(
    decodeText(await (file === '-' ? standardInput(largestBodyBytes) : readBytes(file, largestBodyBytes))),
    options,
  );
}

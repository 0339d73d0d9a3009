/** The requests that a command line names: assembled from a workspace, or read from a file. */
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { familyOf } from '../models/billing';
import { windowOf, type Listed, type Window } from '../models/catalogue';
import { anthropicUrl } from '../models/providers';
import { assumedModel, type FormatId } from '../models/settings';
import { assemble } from '../prompt/assemble';
import type { Attachment } from '../prompt/attachment';
import { gatherContext } from '../prompt/context';
import { gatherDocuments, type Sources } from '../prompt/documents';
import { Servers } from '../tools/mcp/servers';
import { loadToolbox, type Toolbox } from '../tools/toolbox';
import { largestBodyBytes, readRequests } from '../wire/foreign';
import { modelNamedBy } from '../wire/formats';
import type { AnyRequest } from '../wire/request';
import { requestUrl, seal } from '../wire/seal';
import { configuredReserve } from '../workspace/config';
import { InputError, reasonOf } from '../workspace/errors';
import { checkSize, decodeText, readBytes } from '../workspace/text-file';

import { printable } from './table';

export interface InputOptions {
  readonly root: string;
  readonly file?: readonly string[];
  readonly request?: string;
  readonly model?: string;
  readonly format?: FormatId;
  readonly window?: number;
  readonly mcp?: boolean;
}

export interface Input {
  readonly request: AnyRequest;
  readonly model: Listed;
  readonly window: Window;
}

export async function inputsOf(question: string, options: InputOptions): Promise<Input[]> {
  const root = path.resolve(options.root);
  if (!(await naming(`--root ${options.root}`, stat(root))).isDirectory())
    throw new InputError(`--root ${options.root}: it is not a folder`);
  const sources: Sources = {
    folders: [{ name: path.basename(root), path: root }],
    trusted: true,
    unsavedText: () => undefined,
    problems: () => '',
  };
  const reserve = await configuredReserve(sources);
  if (options.request === undefined) return [await assembled(question, options, sources, reserve)];
  if (question) throw new InputError('a question cannot be given with --request');
  const requests = await naming(`--request ${options.request}`, requestsIn(options.request, options));
  return requests.map((request) => {
    const model = { ...modelNamedBy(request), window: options.window };
    return { request, model, window: windowOf(model, reserve) };
  });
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
  const turns = [
    { kind: 'user', id: 'question', text: question, documents: await gatherDocuments(sources, attachments) },
  ] as const;
  const prompt = assemble(
    { context: await gatherContext(sources), tools: await toolsOf(sources, options.mcp), turns, choices: [] },
    requestUrl(settings),
    name,
  );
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
  return readRequests(decodeText(await (file === '-' ? standardInput() : readBytes(file, largestBodyBytes))), options);
}

async function standardInput(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    checkSize((bytes += chunk.length), largestBodyBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function naming<T>(given: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw new InputError(`${given}: ${reasonOf(error)}`);
  });
}

import { stat } from 'node:fs/promises';
import path from 'node:path';
import { inspect } from '../inspection/inspect';
import { assumedModel, type FormatId } from '../models/settings';
import { windowOf } from '../models/window';
import { assemble } from '../prompt/assemble';
import { gatherContext } from '../prompt/context';
import { gatherDocuments, type Attachment, type Sources } from '../prompt/documents';
import { builtInTools } from '../tools/built-in';
import { seal } from '../wire/seal';
import { configuredReserve } from '../workspace/config';
import { InputError, reasonOf } from '../workspace/errors';
import { reportOf } from './report';
import { printable, table } from './table';

interface Options {
  readonly root: string;
  readonly file?: readonly string[];
  readonly model?: string;
  readonly format?: FormatId;
  readonly window?: number;
  readonly json?: boolean;
  readonly body?: boolean;
}

export async function inspectCommand(question: string, options: Options): Promise<void> {
  const root = path.resolve(options.root);
  if (!(await isDirectory(root, `--root ${options.root}`)))
    throw new InputError(`--root ${options.root}: it is not a folder`);
  const sources: Sources = {
    folders: [{ name: path.basename(root), path: root }],
    trusted: true,
    unsavedText: () => undefined,
    problems: () => '',
  };
  const attachments = await Promise.all(
    (options.file ?? []).map(async (given): Promise<Attachment> => {
      const file = path.resolve(root, given);
      return { kind: (await isDirectory(file, `--file ${given}`)) ? 'folder' : 'file', file };
    }),
  );
  const { model = assumedModel.model, format = assumedModel.format } = options;
  const settings = { ...assumedModel, model, format, window: options.window };
  const window = windowOf(settings, await configuredReserve(sources));

  const documents = await gatherDocuments(sources, 'question', attachments);
  const turns = [{ kind: 'user', id: 'question', text: question, documents }] as const;
  const prompt = assemble({ context: await gatherContext(sources), tools: builtInTools, turns, choices: [] }, model);
  const request = seal(prompt, settings);

  if (options.body) {
    for (const { label, leftOut } of prompt) if (leftOut) console.error(printable(`left out: ${label}: ${leftOut}`));
    process.stdout.write(request.body);
    return;
  }
  const inspection = await inspect(request, window);
  console.log(
    options.json ? JSON.stringify(reportOf(inspection, request)) : table(inspection, options.model === undefined),
  );
}

async function isDirectory(file: string, given: string): Promise<boolean> {
  try {
    return (await stat(file)).isDirectory();
  } catch (error) {
    throw new InputError(`${given}: ${reasonOf(error)}`);
  }
}

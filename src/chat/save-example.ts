import path from 'node:path';
import type { Transcript } from '../rounds/transcript';
import { isQuestion } from '../rounds/turns';
import { readConfig } from '../workspace/config';
import type { Folder } from '../workspace/workspace';
import { editConfig } from './edit-config';
import type { Environment } from './environment';
import { appendix, type Pair } from './prompt/context/example-file';
import { exampleSets, examplesPath } from './prompt/context/examples';
import { rewriteFile } from './tools/rewrite-file';

/** A question and the last thing that the model said to it. */
export function exchangeOf({ turns }: Transcript, questionId: string): Pair | undefined {
  const [question, ...later] = turns.slice(turns.findIndex(({ id }) => id === questionId));
  const next = later.findIndex(isQuestion);
  const answer = (next < 0 ? later : later.slice(0, next)).findLast((turn) => turn.kind === 'model');
  if (question?.kind !== 'user' || answer?.reply?.stop !== 'end') return undefined;
  const asked = question.found?.find(({ layer }) => layer === 'message')?.text ?? question.text;
  const said = answer.outputs.flatMap((output) => (output.kind === 'text' ? [output.text] : [])).join('\n\n');
  return asked.trim() && said.trim() ? [asked, said] : undefined;
}

/** A set that is new is switched on in the configuration. Gives the set's file. */
export async function saveExample(environment: Environment, folder: Folder, name: string, pair: Pair): Promise<string> {
  const files = { workspace: environment.sources(), editor: environment.editor };
  const { examples = [] } = await readConfig(files.workspace, folder);
  const set = (await exampleSets(files.workspace, folder)).sets.find(
    (each) => each.name.toLowerCase() === name.toLowerCase(),
  );
  const file = set?.file ?? path.join(folder.path, examplesPath, `${name}.yaml`);
  await rewriteFile(files, file, (text) => text + appendix(file, text, pair));
  if (!set && !examples.includes(name)) await editConfig(environment, ['examples', -1], name, folder);
  return file;
}

/** Tools that a team defines in JSON files, in OpenAI's shape or Anthropic's. */
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { objectOf } from '../../formats/json';
import { readJsonFile } from '../../workspace/json-file';
import { findInAnyCase } from '../../workspace/text-file';
import { shownPath, type Folder, type Workspace } from '../../workspace/workspace';
import { unusableFile, type UnusableTool } from '../prompt/tools';
import { defaultSeconds, runProcess } from './process';
import type { Tool } from './tool';

export const toolsPath = '.context-inspector/tools';

const objectSchema = z.looseObject({ type: z.literal('object').optional() });

const fileSchema = z.preprocess(
  (json) => ({ ...objectOf(json), ...objectOf(objectOf(json).function), function: undefined }),
  z.strictObject({
    // These come along when a tool is copied from a request, and are not sent.
    $schema: z.string().optional(),
    type: z.enum(['function', 'custom']).optional(),
    function: z.undefined().optional(),
    strict: z.boolean().nullish(),
    cache_control: z.unknown().optional(),
    name: z.string().min(1),
    description: z.string().default(''),
    parameters: objectSchema.optional(),
    input_schema: objectSchema.optional(),
    command: z.string().min(1).optional(),
    timeoutSeconds: z.int().positive().max(3600).default(defaultSeconds),
  }),
);

export async function readOwnTools(workspace: Workspace): Promise<{ tools: Tool[]; unusable: UnusableTool[] }> {
  const tools: Tool[] = [];
  const unusable: UnusableTool[] = [];
  for (const folder of workspace.folders) {
    const directory = await findInAnyCase(folder.path, toolsPath);
    const names = directory ? await readdir(directory).catch(() => []) : [];
    for (const name of names.filter((each) => /\.jsonc?$/i.test(each)).sort()) {
      const file = path.join(directory ?? '', name);
      const source = { file, path: shownPath(workspace, file) };
      try {
        tools.push({ ...toolOf(await readJsonFile(workspace, file, fileSchema), folder), source });
      } catch (error) {
        unusable.push(unusableFile(source, error));
      }
    }
  }
  return { tools, unusable };
}

function toolOf(
  { name, description, command, timeoutSeconds: seconds, ...file }: z.infer<typeof fileSchema>,
  folder: Folder,
): Tool {
  const parameters = { type: 'object', properties: {}, ...(file.parameters ?? file.input_schema) };
  const definition = { name, description, parameters, author: 'your team' };
  if (!command) return { ...definition, acts: false };
  return {
    ...definition,
    acts: true,
    async run(input, context) {
      const subject = `${command}\n\nOn standard input:\n${JSON.stringify(input, null, 2)}`;
      await context.permit({
        title: `Run the command of ${name}?`,
        subject,
        scope: `tool:${encodeURIComponent(name)}:${command}`,
      });
      const { output, problem } = await runProcess(
        { command, cwd: folder.path, seconds, input: JSON.stringify(input) },
        context,
      );
      return problem
        ? {
            failed: true,
            text: `Error: the command of ${name} ${problem}. Check the arguments, or tell the user.\n\n${output}`.trimEnd(),
          }
        : output.trimEnd();
    },
  };
}

export const toolTemplate = (name: string): string => `{
  "name": ${JSON.stringify(name)},
  // Say what it does, and when the model should call it.
  "description": "",
  "parameters": {
    "type": "object",
    "properties": { "query": { "type": "string", "description": "What to look for." } },
    "required": ["query"]
  }
  // You answer its calls yourself, until you add a "command", which gets the arguments as JSON on standard input.
}
`;

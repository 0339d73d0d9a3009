import * as z from 'zod';
import { budgetsSchema, severitiesSchema } from './check-config';
import { InputError, reasonOf } from './errors';
import { readJsonFile } from './json-file';
import { findInAnyCase } from './text-file';
import { groupSchema, ruleSchema } from './tool-config';
import { shownPath, type Folder, type Workspace } from './workspace';

/** Strict, because a misspelt `exclude` that was ignored would send the files that it names. */
export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  exclude: z
    .array(z.string())
    .optional()
    .describe('Patterns, written as in .gitignore, for files that attached folders and tools leave out.'),
  replyReserve: z
    .int()
    .nonnegative()
    .optional()
    .describe('Tokens of the window to keep free for the reply, for a model with no output limit set.'),
  retrievalTokens: z
    .int()
    .nonnegative()
    .max(100_000)
    .optional()
    .describe('Tokens that the passages found for one question may take. The default is 2000, and 0 finds none.'),
  examples: z.array(z.string()).optional().describe('The sets in .context-inspector/examples that are sent.'),
  findings: severitiesSchema
    .optional()
    .describe('The severity of each rule. In the editor, `secret` is always an error.'),
  budgets: budgetsSchema.optional().describe('The most tokens that a request, or one layer of it, may have.'),
  toolRules: z.array(ruleSchema).optional().describe('What the model is told, or stopped by, when it calls a tool.'),
  toolGroups: z.array(groupSchema).optional().describe('Tools that another tool unlocks.'),
});
export type Config = z.infer<typeof configSchema>;

export const configPath = '.context-inspector/config.json';

export class ConfigError extends InputError {
  constructor(
    readonly file: string,
    message: string,
  ) {
    super(message);
  }
}

export async function readConfig(workspace: Workspace, folder: Folder): Promise<Config> {
  const file = await findInAnyCase(folder.path, configPath);
  if (!file) return {};
  try {
    return await readJsonFile(workspace, file, configSchema);
  } catch (error) {
    throw new ConfigError(
      file,
      `${shownPath(workspace, file)} cannot be used: ${reasonOf(error)}. Correct it and save.`,
    );
  }
}

/** Checks every folder's configuration, and gives the first reserve that one sets. */
export async function configuredReserve(workspace: Workspace): Promise<number | undefined> {
  const configs = await Promise.all(workspace.folders.map((folder) => readConfig(workspace, folder)));
  return configs.find((config) => config.replyReserve !== undefined)?.replyReserve;
}

/** The first value that a folder sets. A broken configuration is reported elsewhere, and nothing is sent meanwhile. */
export async function configured<Key extends keyof Config>(workspace: Workspace, key: Key): Promise<Config[Key]> {
  const configs = await Promise.all(
    workspace.folders.map((folder) => readConfig(workspace, folder).catch((): Config => ({}))),
  );
  return configs.find((config) => config[key] !== undefined)?.[key];
}

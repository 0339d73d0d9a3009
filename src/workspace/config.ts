import { parse, type ParseError } from 'jsonc-parser';
import * as z from 'zod';
import { describeIssues, InputError, reasonOf, syntaxProblem } from './errors';
import { findInAnyCase, readTextFile } from './text-file';
import { confine, shownPath, type Folder, type Workspace } from './workspace';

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
    await confine(workspace, file);
    // The saved text counts: a half-typed edit must not lift an exclusion.
    return parseConfig((await readTextFile({ ...workspace, unsavedText: () => undefined }, file)).text);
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

function parseConfig(text: string): Config {
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    throw new InputError(
      `${syntaxProblem(errors[0].error)} on line ${text.slice(0, errors[0].offset).split('\n').length}`,
    );
  }
  const config = configSchema.safeParse(json ?? {});
  if (!config.success) throw new InputError(describeIssues(config.error));
  return config.data;
}

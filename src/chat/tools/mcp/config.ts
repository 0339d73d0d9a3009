/** MCP servers as VS Code, Claude Code and Cursor configure them. */
import { homedir } from 'node:os';
import path from 'node:path';
import { parseEnv } from 'node:util';
import * as z from 'zod';
import { describeIssues, InputError, reasonOf } from '../../../workspace/errors';
import { readJsonFile } from '../../../workspace/json-file';
import { findInAnyCase, readTextFile, replacementMark } from '../../../workspace/text-file';
import { shownPath, type Folder, type Workspace } from '../../../workspace/workspace';
import { unusableFile, type UnusableTool } from '../../prompt/tools';
import { isPathVariable, programEnvironment, withHome, type Variables } from './program';

export const mcpPaths = ['.vscode/mcp.json', '.mcp.json', '.cursor/mcp.json'];

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const entrySchema = z
  .object({
    type: z.string().optional(),
    command: z.string().optional(),
    args: z.array(scalar).optional(),
    cwd: z.string().optional(),
    env: z.record(z.string(), scalar.nullable()).optional(),
    envFile: z.string().optional(),
    url: z.string().optional(),
    headers: z.record(z.string(), scalar).optional(),
    sandboxEnabled: z.literal(false, 'it asks for a sandbox, and none is provided here').optional(),
  })
  .refine(({ command, url }) => command ?? url, 'it has neither a command nor a url');
type Entry = z.infer<typeof entrySchema>;

/** An entry as it is started: its variables are filled in, and `env` is all that its program gets. */
export type Launch = Omit<Entry, 'env'> & { readonly env: Variables };

const inputSchema = z.object({
  id: z.string(),
  description: z.string().optional(),
  password: z.boolean().optional(),
  default: z.string().optional(),
  options: z.array(z.union([z.string(), z.object({ value: z.string() }).transform(({ value }) => value)])).optional(),
});
export type InputRequest = z.infer<typeof inputSchema>;

const entries = z.record(z.string(), z.unknown()).optional();
const fileSchema = z.object({ servers: entries, mcpServers: entries, inputs: z.array(inputSchema).default([]) });

export interface ServerConfig {
  readonly name: string;
  readonly source: { readonly file: string; readonly path: string };
  readonly folder: Folder;
  /** Every open folder, which a variable can name. */
  readonly folders: readonly Folder[];
  readonly launch: Entry;
  readonly inputs: readonly InputRequest[];
}

/** Sorted by name. Where two files name the same server, the first is used. */
export async function readServerConfigs(
  workspace: Workspace,
): Promise<{ configs: ServerConfig[]; unusable: UnusableTool[] }> {
  const configs: ServerConfig[] = [];
  const unusable: UnusableTool[] = [];
  for (const folder of workspace.folders) {
    for (const relative of mcpPaths) {
      const file = await findInAnyCase(folder.path, relative);
      if (!file) continue;
      const source = { file, path: shownPath(workspace, file) };
      const json = await readJsonFile(workspace, file, fileSchema).catch(
        (error: unknown) => void unusable.push(unusableFile(source, error)),
      );
      for (const [name, entry] of Object.entries({ ...json?.mcpServers, ...json?.servers })) {
        const { data: launch, error } = entrySchema.safeParse(entry);
        const twin = configs.find((config) => config.name === name);
        const label = `MCP server ${name} in ${source.path}`;
        if (twin) unusable.push({ label, source, reason: `${twin.source.path} has a server of that name` });
        else if (launch)
          configs.push({ name, source, folder, folders: workspace.folders, launch, inputs: json?.inputs ?? [] });
        else unusable.push({ label, source, reason: describeIssues(error) });
      }
    }
  }
  return { configs: configs.sort((a, b) => (a.name < b.name ? -1 : 1)), unusable };
}

const variable = /\$\{([^}]+)\}/g;

function withPlaces(text: string, { folder, folders }: ServerConfig): string {
  const places: Record<string, string> = {
    ...Object.fromEntries(folders.map((each) => [`workspaceFolder:${each.name}`, each.path])),
    workspaceFolder: folder.path,
    workspaceRoot: folder.path,
    workspaceFolderBasename: path.basename(folder.path),
    userHome: homedir(),
    pathSeparator: path.sep,
    '/': path.sep,
  };
  return text.replace(variable, (whole, name: string) => (Object.hasOwn(places, name) && places[name]) || whole);
}

/** All that decides what is started, for the user's consent. Secrets stay as the variables that name them. */
export function describeLaunch(config: ServerConfig): string {
  const { command, args = [], cwd = config.folder.path, env = {}, envFile, url, headers = {} } = config.launch;
  const word = (text: string) => (/^[^\s"']+$/.test(text) ? text : JSON.stringify(text));
  const setting = ([name, value]: [string, string | null]) => {
    if (value === null) return `without ${name}`;
    return isPathVariable(name) ? `with ${word(value)} added to ${name}` : `${name}=${word(value)}`;
  };
  const lines = command
    ? [
        [command, ...args].map((each) => word(withPlaces(each, config))).join(' '),
        `in ${cwd}`,
        ...Object.entries(env).map(setting),
        ...(envFile ? [`with the variables in ${envFile}`] : []),
      ]
    : [url ?? '', ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)];
  return withPlaces(lines.join('\n'), config);
}

export function inputsNeeded({ launch, inputs }: ServerConfig): InputRequest[] {
  const ids = new Set(Array.from(JSON.stringify(launch).matchAll(/\$\{input:([^}]+)\}/g), ([, id = '']) => id));
  return [...ids].map((id) => inputs.find((input) => input.id === id) ?? { id });
}

export async function resolveLaunch(
  config: ServerConfig,
  answers: Readonly<Record<string, string>>,
  workspace: Workspace,
): Promise<Launch> {
  const fill = (text: string) =>
    withPlaces(text, config).replace(variable, (whole, inner: string) => {
      if (inner.startsWith('env:')) return process.env[inner.slice(4)] ?? '';
      const [name = '', ...fallback] = inner.split(':-');
      const value = inner.startsWith('input:')
        ? answers[inner.slice(6)]
        : process.env[name] || (fallback.length ? fallback.join(':-') : undefined);
      if (value === undefined) throw new InputError(`${whole} has no value`);
      return value;
    });
  const launch = JSON.parse(JSON.stringify(config.launch), (_, value: unknown) =>
    typeof value === 'string' ? fill(value) : value,
  ) as Entry;
  const envFile = launch.envFile && path.resolve(config.folder.path, launch.envFile);
  const fromFile =
    envFile &&
    (await readTextFile(workspace, envFile).catch((error: unknown) => {
      throw new InputError(`${launch.envFile}: ${reasonOf(error)}`);
    }));
  const entries = fromFile ? (parseEnv(fromFile.text) as Record<string, string>) : {};
  const damaged = Object.keys(entries).find((name) => entries[name]?.includes(replacementMark));
  if (damaged) throw new InputError(`${launch.envFile}: ${damaged} has bytes that the file’s encoding cannot read`);
  return {
    ...launch,
    command: launch.command && withHome(launch.command),
    args: launch.args?.map(withHome),
    cwd: path.resolve(config.folder.path, withHome(launch.cwd ?? '.')),
    env: programEnvironment(entries, launch.env ?? {}),
  };
}

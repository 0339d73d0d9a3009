/** Every tool that a workspace offers, under names that providers accept and in an order that never varies. */
import { because } from '../../request/part';
import { digestOf } from '../../request/request';
import { readConfig } from '../../workspace/config';
import type { Group, Rule } from '../../workspace/tool-config';
import type { Workspace } from '../../workspace/workspace';
import type { ToolSet } from '../prompt/tools';
import { builtInTools } from './built-in/built-in';
import type { Servers, ServerState } from './mcp/servers';
import { readOwnTools } from './own-tools';
import { withAcceptedSchema } from './schema/adapt';
import type { Tool } from './tool';

export interface Toolbox extends ToolSet {
  readonly tools: readonly Tool[];
  readonly rules: readonly Rule[];
  readonly servers: readonly ServerState[];
  /** Names in the configuration that mean no tool. */
  readonly strayNames: readonly string[];
}

export async function loadToolbox(workspace: Workspace, mcp: Servers, readOnly: boolean): Promise<Toolbox> {
  const [own, { servers, unusable }, configs] = await Promise.all([
    readOwnTools(workspace),
    mcp.sync(workspace),
    // A broken configuration is reported elsewhere, and nothing is sent or run until it is mended.
    Promise.all(workspace.folders.map((folder) => readConfig(workspace, folder).catch(() => undefined))),
  ]);
  const rules = configs.flatMap((config) => config?.toolRules ?? []);
  const groups = configs.flatMap((config) => config?.toolGroups ?? []);
  const named = withWireNames([...builtInTools, ...own.tools, ...servers.flatMap(({ tools }) => tools)]).map(
    withAcceptedSchema,
  );
  const tools = withGateways(named, groups).map((tool) =>
    readOnly && tool.acts ? { ...tool, leftOut: because('read-only mode') } : tool,
  );
  const isAbsent = (name: string) =>
    !tools.some((tool) => tool.name === name) &&
    !servers.some((server) => server.status !== 'running' && name.startsWith(`${server.name}__`));
  const mentioned = [
    ...rules.flatMap(({ tool, after }) => [tool, after?.tool ?? tool]),
    ...groups.flatMap((group) => group.tools ?? []),
  ];
  return {
    tools,
    rules,
    servers,
    strayNames: [...new Set(mentioned.filter(isAbsent))],
    unusable: [
      ...own.unusable,
      ...unusable,
      ...servers.flatMap(({ name, source, reason }) =>
        reason ? [{ label: `MCP server ${name}`, server: name, source, reason }] : [],
      ),
    ],
    serverNotes: servers.flatMap(({ name: server, instructions: text }) => (text ? [{ server, text }] : [])),
  };
}

/** A name that had to change gets a digest of the original, so that it does not depend on which other tools exist. */
function withWireNames(tools: readonly Tool[]): Tool[] {
  const taken = new Set<string>();
  return tools.map((tool) => {
    const usable = /^[\w-]{1,64}$/.test(tool.name) && !taken.has(tool.name);
    const digest = digestOf(`${tool.author} ${tool.source?.path} ${tool.name}`).slice(0, 6);
    const name = usable ? tool.name : `${tool.name.replace(/[^\w-]/g, '_').slice(0, 57)}_${digest}`;
    taken.add(name);
    return usable ? tool : { ...tool, name, notes: [`named ${tool.name} at its source`] };
  });
}

function withGateways(tools: readonly Tool[], groups: readonly Group[]): Tool[] {
  const holds = (group: Group, { name, server }: Tool) =>
    name !== group.unlockedBy && (group.tools?.includes(name) || (server !== undefined && server === group.server));
  const locked = tools.map((tool) => ({ ...tool, lockedBy: groups.find((group) => holds(group, tool))?.unlockedBy }));
  const made = new Map<string, Tool>();
  for (const { unlockedBy: name, description } of groups) {
    const behind = locked.filter(({ lockedBy }) => lockedBy === name).map((tool) => tool.name);
    if (!behind.length || tools.some((tool) => tool.name === name)) continue;
    made.set(name, {
      name,
      description: description ?? `Unlock more tools, when you need one such as ${behind.slice(0, 5).join(', ')}.`,
      parameters: { type: 'object', properties: {} },
      author: 'your team',
      acts: false,
      run: () => Promise.resolve(`${name} succeeded.`),
    });
  }
  // Tools that arrive later go last, which keeps the others where they were.
  return [
    ...locked.filter(({ lockedBy }) => !lockedBy),
    ...made.values(),
    ...locked.filter(({ lockedBy }) => lockedBy),
  ];
}

import { digestOf } from '../../../request/request';
import type { Workspace } from '../../../workspace/workspace';
import type { UnusableTool } from '../../prompt/tools';
import type { Tool } from '../tool';
import { readServerConfigs, resolveLaunch, type ServerConfig } from './config';
import { Connection } from './connection';

export interface ServerState {
  readonly name: string;
  readonly source: ServerConfig['source'];
  readonly status: 'off' | Connection['status'];
  /** Why it gives no tools. */
  readonly reason?: string;
  readonly output: string;
  readonly instructions?: string;
  readonly tools: readonly Tool[];
}

/** The user's standing permission to start servers. */
export interface Consents {
  /** The answers to a server's inputs, if the launch with this id is approved and switched on. */
  answersFor(id: string): Promise<Readonly<Record<string, string>> | undefined>;
  /** Says how to give it. */
  readonly whenOff: string;
}

/** Any change to what would be started gives another id, and so needs consent again. */
export const launchId = (config: ServerConfig): string =>
  digestOf(JSON.stringify([config.name, config.folder.path, config.launch]));

/** Keeps the servers that run equal to those that are configured and approved. */
export class Servers {
  private readonly running = new Map<string, Connection>();
  private disposed = false;

  constructor(
    private readonly consents: Consents,
    private readonly onChange: () => void,
    private readonly startMilliseconds = 30_000,
  ) {}

  /** Starts and ends servers as needed, and gives their state now without waiting for any. */
  async sync(workspace: Workspace): Promise<{ servers: ServerState[]; unusable: UnusableTool[] }> {
    const { configs, unusable } = await readServerConfigs(workspace);
    const answers = await Promise.all(
      configs.map(async (config) => (workspace.trusted ? this.consents.answersFor(launchId(config)) : undefined)),
    );
    const wanted = new Set<string>();
    const servers = configs.map((config, index): ServerState => {
      const { name, source } = config;
      const id = launchId(config);
      const given = answers[index];
      if (!given || this.disposed) {
        return {
          name,
          source,
          status: 'off',
          reason: workspace.trusted ? this.consents.whenOff : 'the workspace is not trusted',
          output: '',
          tools: [],
        };
      }
      const connection =
        this.running.get(id) ??
        new Connection(name, resolveLaunch(config, given, workspace), this.startMilliseconds, this.onChange);
      this.running.set(id, connection);
      wanted.add(id);
      const { status, problem, output, instructions, tools } = connection;
      return {
        name,
        source,
        status,
        reason: status === 'starting' ? 'it is starting' : problem,
        output,
        instructions,
        tools,
      };
    });
    for (const id of this.running.keys()) if (!wanted.has(id)) void this.end(id);
    return { servers, unusable };
  }

  /** A round waits for this, so that its payload does not depend on which server was quickest. */
  async settled(workspace: Workspace): Promise<void> {
    await this.sync(workspace);
    await Promise.all([...this.running.values()].map(({ settled }) => settled));
  }

  /** If it is still approved, the next `sync` starts it again. */
  async end(id: string): Promise<void> {
    const connection = this.running.get(id);
    this.running.delete(id);
    await connection?.close();
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await Promise.all([...this.running.keys()].map((id) => this.end(id)));
  }
}

import { digestOf } from '../../../request/request';
import { InputError } from '../../../workspace/errors';
import type { Workspace } from '../../../workspace/workspace';
import type { UnusableTool } from '../../prompt/tools';
import type { Tool } from '../tool';
import { readServerConfigs, resolveLaunch, type ServerConfig } from './config';
import { Connection } from './connection';
import { Account, type SecretStore } from './oauth/account';
import { authorizationProblem } from './oauth/authorize';
import type { Browser } from './oauth/redirect';

export interface ServerState {
  readonly name: string;
  readonly source: ServerConfig['source'];
  readonly status: 'off' | Connection['status'];
  /** Why it gives no tools. */
  readonly reason?: string;
  readonly signedIn?: boolean;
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
  /** Where sign-ins are kept. Only the editor has such a place. */
  readonly secrets?: SecretStore;
}

const signInMinutes = 10;

/** Any change to what would be started gives another id, and so needs consent again. */
export const launchId = (config: ServerConfig): string =>
  digestOf(JSON.stringify([config.name, config.folder.path, config.launch]));

/** Keeps the servers that run equal to those that are configured and approved. */
export class Servers {
  private readonly running = new Map<string, Connection>();
  private readonly accounts = new Map<string, Account>();
  private signingIn: AbortController | undefined;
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
        new Connection(
          name,
          resolveLaunch(config, given, workspace),
          (url) => this.accountAt(url),
          this.startMilliseconds,
          this.onChange,
        );
      this.running.set(id, connection);
      wanted.add(id);
      const { status, account, output, instructions, tools } = connection;
      return {
        name,
        source,
        status,
        reason: this.reasonFor(connection),
        signedIn: account?.signedIn,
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

  /** Opens the browser, so it is called only for a click of the user's. It ends any sign-in that still waits. */
  async signIn(name: string, browser: Browser, cancelled: AbortSignal): Promise<void> {
    const account = this.accountOf(name);
    if (!account) return;
    this.signingIn?.abort();
    this.signingIn = new AbortController();
    const abandoned = AbortSignal.any([cancelled, this.signingIn.signal]);
    const late = AbortSignal.timeout(signInMinutes * 60_000);
    try {
      await account.signIn(browser, AbortSignal.any([abandoned, late]));
    } catch (error) {
      if (abandoned.aborted) return;
      const problem = late.aborted ? `it was not finished in ${signInMinutes} minutes` : authorizationProblem(error);
      throw new InputError(`The sign-in to the MCP server failed: ${problem.replace(/\.$/, '')}.`);
    }
    await this.restartUsersOf(account);
  }

  async signOut(name: string): Promise<void> {
    const account = this.accountOf(name);
    if (!account) return;
    await account.signOut();
    await this.restartUsersOf(account);
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    this.signingIn?.abort();
    await Promise.all([...this.running.keys()].map((id) => this.end(id)));
  }

  private reasonFor({ status, problem }: Connection): string | undefined {
    if (status === 'starting') return 'it is starting';
    if (status !== 'needsSignIn') return problem;
    return this.consents.secrets
      ? 'it needs you to sign in, which you can do in the Tools tab'
      : 'it needs a sign-in, which works only in the editor';
  }

  private accountAt(url: string): Account {
    const account = this.accounts.get(url) ?? new Account(url, this.consents.secrets);
    this.accounts.set(url, account);
    return account;
  }

  private accountOf(name: string): Account | undefined {
    return [...this.running.values()].find((connection) => connection.name === name)?.account;
  }

  private async restartUsersOf(account: Account): Promise<void> {
    const users = [...this.running].filter(([, connection]) => connection.account === account);
    await Promise.all(users.map(([id]) => this.end(id)));
    this.onChange();
  }
}

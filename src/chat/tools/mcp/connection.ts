import {
  Client,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type CallToolResult,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { ChildProcess } from 'node:child_process';
import { version } from '../../../../package.json';
import { isCredentialName } from '../../../workspace/credentials';
import { codeOf, InputError, reasonOf, rootCause } from '../../../workspace/errors';
import { checkProgramExists } from '../program-exists';
import { descendantsOf, kill } from '../process-tree';
import type { Input, Outcome, Tool } from '../tool';
import type { Launch } from './config';
import { listTools, type ListedTool } from './list-tools';
import type { Account } from './oauth/account';

const callMilliseconds = 120_000;
const largestMessageBytes = 64 * 1024 * 1024;

/** One run of one MCP server, from its start to its end. */
export class Connection {
  status: 'starting' | 'running' | 'needsSignIn' | 'failed' = 'starting';
  problem: string | undefined;
  tools: readonly Tool[] = [];
  instructions: string | undefined;
  /** The end of what it has printed that is not the protocol. */
  output = '';
  /** Resolves when it has started or failed, and its tools are up to date. */
  settled: Promise<void>;
  /** For a remote server whose entry brings no authorization of its own. */
  account: Account | undefined;
  private client: Client | undefined;
  private command?: string;
  private keyHeader?: string;
  private child: ChildProcess | undefined;
  private closed = false;

  constructor(
    readonly name: string,
    private readonly launch: Promise<Launch>,
    private readonly accountAt: (url: string) => Account,
    private readonly startMilliseconds: number,
    private readonly onChange: () => void,
  ) {
    this.settled = launch.then((resolved) => this.start(resolved)).catch((error: unknown) => this.fail(error));
  }

  async close(): Promise<void> {
    this.closed = true;
    // The client ends only its own child, which may be a wrapper such as npx.
    const descendants = this.child?.exitCode === null ? await descendantsOf(this.child.pid) : [];
    await this.client?.close().catch(() => undefined);
    kill(descendants);
  }

  private async start(launch: Launch): Promise<void> {
    this.command = launch.command;
    if (launch.command) await checkProgramExists(launch.command, launch.cwd, launch.env);
    if (this.closed) return;
    const onChanged = () => {
      this.settled = this.settled.then(() => this.list()).catch((error: unknown) => this.fail(error));
    };
    const client = new Client(
      { name: 'context-inspector', version },
      {
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged } },
        // Over stdio, asking which protocol a server speaks would start its program twice.
        ...(!launch.command &&
          launch.type !== 'sse' && { versionNegotiation: { mode: 'auto', probe: { timeoutMs: 5000 } } }),
      },
    );
    this.client = client;
    client.onclose = () => {
      if (this.client === client && this.status === 'running') this.fail(new InputError('it has ended'));
    };
    const transport = this.transportFor(launch);
    try {
      await client.connect(transport, { timeout: this.startMilliseconds });
    } catch (error) {
      // Cursor's entries do not say that a server has only the older transport.
      if (!launch.type && [400, 404, 405].includes(statusOf(error))) return this.start({ ...launch, type: 'sse' });
      throw error;
    }
    this.instructions = this.withoutTokens(client.getInstructions() ?? '');
    await this.list();
  }

  private transportFor({ command, args, cwd, env, type, url = '', headers = {} }: Launch) {
    if (!command) {
      const hasAuthorization = Object.keys(headers).some((name) => name.toLowerCase() === 'authorization');
      this.keyHeader = Object.keys(headers).find(isCredentialName);
      this.account = hasAuthorization ? undefined : this.accountAt(new URL(url).href);
      // A redirect would take the headers, and what tools are given, to an address that was not approved.
      const options = { requestInit: { headers, redirect: 'error' }, authProvider: this.account } as const;
      return type === 'sse'
        ? new SSEClientTransport(new URL(url), options)
        : new StreamableHTTPClientTransport(new URL(url), options);
    }
    const transport = new StdioClientTransport({
      command,
      args,
      cwd,
      // Node leaves out a variable that is undefined.
      env: env as Record<string, string>,
      stderr: 'pipe',
      maxBufferSize: largestMessageBytes,
    });
    transport.stderr?.on('data', (bytes: Buffer) => this.print(bytes.toString()));
    // The client tells neither how a server ended nor what it printed between messages. Only its own field leads there,
    // so its version is pinned and the field is tested.
    const start = transport.start.bind(transport);
    transport.start = () => {
      const started = start();
      this.watch((transport as unknown as { _process?: ChildProcess })._process);
      return started;
    };
    return transport;
  }

  private watch(child: ChildProcess | undefined): void {
    this.child = child;
    let inMessage = false;
    child?.stdout?.on('data', (bytes: Buffer) => {
      for (const line of bytes.toString().split(/(?<=\n)/)) {
        inMessage ||= line.startsWith('{');
        if (!inMessage) this.print(line);
        if (line.endsWith('\n')) inMessage = false;
      }
    });
  }

  private print(text: string): void {
    this.output = (this.output + text).slice(-4000);
  }

  private async list(): Promise<void> {
    const { client } = this;
    if (!client || this.closed) return;
    this.tools = (await listTools(client, this.startMilliseconds)).map((tool) => this.toolOf(tool));
    this.status = 'running';
    this.onChange();
  }

  private fail(error: unknown): void {
    if (this.closed) return;
    const isUnauthorized = this.account?.needsSignInAfter(error);
    if (isUnauthorized && this.keyHeader && !this.account?.wasChallenged) {
      this.status = 'failed';
      this.problem = `it refused the key in the entry's ${this.keyHeader} header`;
    } else {
      this.status = isUnauthorized ? 'needsSignIn' : 'failed';
      this.problem = isUnauthorized ? undefined : this.withoutTokens(this.problemOf(error));
    }
    this.tools = [];
    this.instructions = undefined;
    void this.close();
    this.onChange();
  }

  private problemOf(error: unknown): string {
    const cause = rootCause(error);
    const { exitCode, signalCode } = this.child ?? {};
    if (codeOf(cause) === 'ENOENT')
      return `its command ${JSON.stringify(this.command)}, or the folder to run it in, was not found`;
    if (signalCode ?? typeof exitCode === 'number') return `it ended with ${signalCode ?? `exit code ${exitCode}`}`;
    return isTimeout(error) ? `it did not answer in ${this.startMilliseconds / 1000} s` : reasonOf(cause);
  }

  private withoutTokens(text: string): string {
    return this.account?.withoutTokens(text) ?? text;
  }

  /** A server that has forgotten the session answers 404 without running the call, and a new session must begin. */
  private async call(name: string, input: Input, signal: AbortSignal, mayRenew = true): Promise<CallToolResult> {
    const { client } = this;
    if (!client) throw new InputError('it has not started');
    try {
      return await client.callTool({ name, arguments: input }, { signal, timeout: callMilliseconds });
    } catch (error) {
      if (!mayRenew || statusOf(error) !== 404) throw error;
      await this.start(await this.launch);
      await client.close();
      return this.call(name, input, signal, false);
    }
  }

  private toolOf({ name, description, inputSchema, annotations }: ListedTool): Tool {
    const { $schema: _dialect, ...parameters } = inputSchema;
    return {
      name: `${this.name}__${name}`,
      description,
      parameters,
      author: `MCP server ${this.name}`,
      server: this.name,
      // A server's word that a tool only reads keeps it in read-only mode. It never spares the question.
      acts: annotations.readOnlyHint !== true,
      run: async (input, { permit, signal }) => {
        await permit({
          title: `Call ${name} on the MCP server ${this.name}?`,
          subject: JSON.stringify(input, null, 2),
          scope: `mcp:${this.name}:${name}`,
        });
        try {
          const outcome = outcomeOf(await this.call(name, input, signal));
          return { ...outcome, text: this.withoutTokens(outcome.text) };
        } catch (error) {
          if (this.account?.needsSignInAfter(error)) {
            this.fail(error);
            const text = `Error: the MCP server ${this.name} refused the call, and its tools are gone until the user signs in. Go on without them, and tell the user to sign in from the Tools tab.`;
            return { failed: true, text };
          }
          if (/^(ECONN|UND_ERR_SOCKET)/.test(codeOf(rootCause(error)))) this.fail(error);
          if (isTimeout(error) && !signal.aborted) {
            const text = `Error: the MCP server ${this.name} did not answer in ${callMilliseconds / 1000} s. The call may have run: check its effect before you repeat it.`;
            return { failed: true, text };
          }
          if (this.status !== 'failed')
            throw new InputError(
              `the MCP server ${this.name} did not complete the call: ${this.withoutTokens(reasonOf(error))}`,
            );
          const printed = this.output.trim() && `\nIt printed:\n${this.output.slice(-1000)}`;
          return {
            failed: true,
            text: `Error: the MCP server ${this.name} ended during the call, and its tools are gone. Go on without them, and tell the user.${printed}`,
          };
        }
      },
    };
  }
}

/** The client reports a call that was aborted in the same way. */
const isTimeout = (error: unknown) => error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;

const statusOf = (error: unknown) => (error instanceof SdkHttpError ? error.status : 0);

/** Structured content is usually repeated as text, so it is used only where there is no text. */
function outcomeOf({ content, structuredContent, isError }: CallToolResult): Outcome {
  const texts = content.map((block) => {
    if (block.type === 'text') return block.text;
    if (block.type === 'resource_link') return `[Resource ${block.name}: ${block.uri}]`;
    if (block.type === 'resource' && 'text' in block.resource)
      return `[Resource ${block.resource.uri}]\n${block.resource.text}`;
    return `[The result also held ${block.type === 'resource' ? 'a binary resource' : block.mimeType}, which is not passed on.]`;
  });
  return {
    text: texts.length || structuredContent === undefined ? texts.join('\n') : JSON.stringify(structuredContent),
    failed: isError,
  };
}

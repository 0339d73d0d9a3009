import { randomBytes } from 'node:crypto';
import path from 'node:path';
import * as vscode from 'vscode';
import type { Environment } from '../agent/environment';
import type { Call } from '../capture/call';
import { Capture } from '../capture/capture';
import { startProxy, type Proxy } from '../capture/proxy';
import { Chat } from '../history/chat';
import { newChatFile } from '../history/chat-list';
import { prune } from '../history/pruning';
import type { Finding } from '../inspection/findings/rule';
import { readCaptureSettings } from './settings';
import { throttled } from './throttled';

/** This window's capture: the proxy while it is on, and the chats that it has stored. */
export class Capturing {
  readonly directory: string;
  readonly capture: Capture;
  readonly log = vscode.window.createOutputChannel('Context Inspector: Capture', { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private proxy: Promise<Proxy> | undefined;
  lastProblem: string | undefined;
  /** Of the round that was sent last. */
  lastFindings: readonly Finding[] = [];
  storedBytes = 0;
  readonly tidy = throttled(2000, () => this.prune());

  constructor(
    private readonly context: vscode.ExtensionContext,
    readonly environment: Environment,
    private readonly ownChats: string,
  ) {
    this.directory = path.join(ownChats, '..', 'captured');
    this.capture = new Capture({
      environment,
      hold: () => readCaptureSettings().hold,
      logFor: () => new Chat(newChatFile(this.directory)),
      onChange: () => this.changed.fire(),
      onEvent: this.onEvent,
      onRound: (_, { inspection }) => {
        [this.lastFindings, this.lastProblem] = [inspection.findings, undefined];
        this.tidy();
      },
    });
  }

  get isOn(): boolean {
    return this.proxy !== undefined;
  }

  async start(): Promise<Proxy> {
    try {
      return await (this.proxy ??= this.listen());
    } catch (error) {
      this.proxy = undefined;
      throw error;
    } finally {
      this.changed.fire();
    }
  }

  /** What is held is not sent: its client finds the connection closed. */
  async stop(): Promise<void> {
    const { proxy } = this;
    this.proxy = undefined;
    await (await proxy)?.close();
    this.changed.fire();
  }

  dispose(): void {
    void this.stop().finally(() => this.log.dispose());
    this.changed.dispose();
  }

  private readonly onEvent = (message: string, isProblem: boolean) => {
    this.log[isProblem ? 'warn' : 'info'](message);
    if (isProblem) this.lastProblem = message;
    this.changed.fire();
  };

  /** The port and the tokens are the last ones where they can be, so that an address pasted into an agent stays good. */
  private async listen(): Promise<Proxy> {
    const { secrets, workspaceState } = this.context;
    const secret = (await secrets.get('capture')) ?? randomBytes(32).toString('hex');
    await secrets.store('capture', secret);
    const options = { secret, onEvent: this.onEvent, onCall: (call: Call) => void this.capture.take(call) };
    const port = workspaceState.get<number>('capturePort');
    const proxy = await startProxy({ ...options, port }).catch(() => {
      this.onEvent(
        `Port ${port} is in use, so capture listens on another. Paste the new address into agents that have the old one.`,
        true,
      );
      return startProxy(options);
    });
    await workspaceState.update('capturePort', proxy.port);
    return proxy;
  }

  private async prune(): Promise<void> {
    const { megabytes } = readCaptureSettings();
    const { chats, waiting } = this.capture;
    const busy = chats.filter(
      (each) => each.open.size || each.choices.length || each.refused || waiting.some(({ chat }) => chat === each),
    );
    const { removed, bytes } = await prune(
      { own: this.ownChats, captured: this.directory },
      megabytes * 1e6,
      new Set(busy.map(({ chat }) => chat.file)),
    );
    this.storedBytes = bytes;
    for (const file of removed) this.capture.forget(file);
    if (removed.length) {
      const message = `Stored chats passed ${megabytes} MB, so the oldest captured ${removed.length === 1 ? 'one was' : `${removed.length} were`} deleted.`;
      this.log.warn(message);
      void vscode.window.showInformationMessage(message);
    }
    this.changed.fire();
  }
}

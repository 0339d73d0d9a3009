import path from 'node:path';
import * as vscode from 'vscode';
import { openChat, OwnChats } from '../../chat/chats/own-chats';
import type { Session } from '../../chat/session';
import { RecordedChat, withKeys } from '../../sources/recorded-chat';
import { isSamePath } from '../../workspace/workspace';
import type { EditorEnvironment } from '../environment';
import { reportError, reportingErrors } from '../report-errors';
import { throttled } from '../throttled';

/** Our own chats in this window: it tells the screen of their changes, and saves them as they go. */
export class Chats {
  readonly onDidChange: vscode.Event<void>;
  private readonly focusListener: vscode.Disposable;
  private expiry: NodeJS.Timeout | undefined;

  private constructor(
    readonly own: OwnChats,
    readonly directory: string,
    private readonly environment: EditorEnvironment,
    private readonly changed: vscode.EventEmitter<void>,
  ) {
    this.onDidChange = changed.event;
    this.onDidChange(throttled(250, () => own.save()));
    this.onDidChange(() => this.wakeWhenCacheExpires());
    this.focusListener = vscode.window.onDidChangeWindowState(
      ({ focused }) => focused && reportingErrors(() => own.session.catchUp()),
    );
  }

  static async restore(context: vscode.ExtensionContext, environment: EditorEnvironment): Promise<Chats> {
    const directory = path.join((context.storageUri ?? context.globalStorageUri).fsPath, 'chats');
    const changed = new vscode.EventEmitter<void>();
    const own = await OwnChats.restore({
      directory,
      environment,
      state: context.workspaceState,
      onChange: () => changed.fire(),
      onError: reportError,
    });
    return new Chats(own, directory, environment, changed);
  }

  get session(): Session {
    return this.own.session;
  }

  /** Makes one of our chats the open one, unless that would stop a run. Gives whether that chat is now open. */
  async turnTo(file: string): Promise<boolean> {
    const { runner, side } = this.session;
    const isBusy = runner.phase.kind !== 'idle' || side.purpose !== undefined;
    if (!isBusy && isSamePath(path.dirname(file), this.directory)) await this.own.open(file);
    return file === this.session.chat.file;
  }

  /** A saved chat as it is on the disk, which is without any secret that is still held. */
  async stored(file: string, onChange?: () => void): Promise<RecordedChat> {
    const chat = await withKeys(await openChat(file), this.environment.analyst);
    return new RecordedChat(chat, this.environment, onChange);
  }

  dispose(): void {
    clearTimeout(this.expiry);
    this.focusListener.dispose();
    this.changed.dispose();
  }

  /** The cache forecast, and with it the cost, changes when nothing else does. */
  private wakeWhenCacheExpires(): void {
    clearTimeout(this.expiry);
    const left = (this.session.live?.inspection.forecast?.expiresAt ?? 0) - Date.now();
    if (left > 0) this.expiry = setTimeout(() => this.changed.fire(), left);
  }
}

import path from 'node:path';
import * as vscode from 'vscode';
import type { Meaning, Remote } from '../../chat/retrieval/retriever';
import { approvedIndexing } from '../../chat/side/remote-embedding';
import { Chat } from '../../rounds/chat';
import { newChatFile } from '../../rounds/log/chat-list';
import { figure } from '../../shared/numbers';
import { reasonOf } from '../../workspace/errors';
import { shownPath } from '../../workspace/workspace';
import { withoutLinks } from '../report-errors';
import { section } from '../settings/settings';
import { throttled } from '../throttled';
import type { Chats } from './chats';

type Progress = vscode.Progress<{ message: string; increment: number }>;

/** A few changed files are embedded with no more than a sign in the status bar. */
const fewFiles = 10;

/** Keeps the index up to date in the background, with progress that can be cancelled. An endpoint is used only when asked. */
export class Indexing {
  private asked = false;
  /** After Cancel or a failure, nothing more is embedded until the user asks. */
  private halted = false;
  private controller = new AbortController();
  private readonly catchUp = throttled(500, () => this.run());
  private readonly listeners: vscode.Disposable;

  constructor(private readonly chats: Chats) {
    const watcher = vscode.workspace.createFileSystemWatcher('**/*');
    const onFile = throttled(3000, () => this.retriever.meaning?.kind === 'local' && this.catchUp());
    this.listeners = vscode.Disposable.from(
      watcher,
      watcher.onDidChange(onFile),
      watcher.onDidCreate(onFile),
      vscode.workspace.onDidChangeWorkspaceFolders(this.catchUp),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (!event.affectsConfiguration(`${section}.searchByMeaning`)) return;
        this.controller.abort();
        this.halted = false;
        this.catchUp();
      }),
    );
    this.catchUp();
  }

  update(): void {
    this.asked = true;
    this.halted = false;
    this.retriever.follow();
    this.catchUp();
  }

  dispose(): void {
    this.controller.abort();
    this.listeners.dispose();
  }

  private get retriever() {
    return this.chats.session.environment.retriever;
  }

  private async run(): Promise<void> {
    const { asked, retriever } = this;
    this.asked = false;
    const wasBehind = await this.followWords();
    const { meaning, lastStatus } = retriever;
    const wanted = meaning && !this.halted && !lastStatus?.paused && (asked || meaning.kind === 'local');
    const files = wanted ? await retriever.unembedded(meaning) : [];
    if (meaning && files.length) await this.embed(meaning, files);
    else if (asked && lastStatus) {
      const { files, skipped } = lastStatus;
      void vscode.window.showInformationMessage(
        `The search index is up to date, with ${figure(files - skipped)} files. ${figure(skipped)} more are binary, generated, empty or over 1 MB.`,
      );
    }
    if (asked || wasBehind || files.length) await this.chats.session.next.workspaceChanged();
  }

  private async followWords(): Promise<boolean> {
    const { retriever } = this;
    let status = await retriever.status(1000);
    if (!status.waiting || status.paused) return false;
    await this.withProgress('Indexing for search', true, async (progress, signal) => {
      for (let shown = 0; status.waiting && !signal.aborted; status = await retriever.status(0)) {
        const { files, waiting } = status;
        const done = (100 * (files - waiting)) / files;
        progress.report({ message: `${figure(files - waiting)} of ${figure(files)} files`, increment: done - shown });
        shown = done;
        await new Promise((resolve) => setTimeout(resolve, 500));
      }
      if (signal.aborted) await retriever.pause().then(() => retriever.status(0));
    });
    return true;
  }

  private async embed(meaning: Meaning, files: readonly string[]): Promise<void> {
    const { session, directory } = this.chats;
    let remote: ((signal: AbortSignal) => Remote) | undefined;
    if (meaning.kind === 'endpoint') {
      await vscode.commands.executeCommand('contextInspector.inspectPrompt');
      remote = await approvedIndexing(
        session,
        meaning,
        files,
        new Chat(newChatFile(path.join(directory, '..', 'indexing'))),
      );
      if (!remote) return;
    }
    await this.withProgress('Indexing for search by meaning', files.length > fewFiles, async (progress, signal) => {
      let done = 0;
      const onFile = () =>
        progress.report({
          message: `${figure(++done)} of ${figure(files.length)} files`,
          increment: 100 / files.length,
        });
      try {
        const keptBack = await this.retriever.embedFiles(meaning, files, signal, onFile, remote?.(signal));
        const names = keptBack.map((file) => shownPath(session.environment.sources(), file)).join(', ');
        if (names)
          void vscode.window.showWarningMessage(withoutLinks(`These hold a secret, and were not sent: ${names}`));
      } catch (error) {
        if (signal.aborted) return;
        this.halted = true;
        throw new Error(
          `Indexing by meaning failed: ${reasonOf(error).replace(/\.$/, '')}. Search by words still works.`,
          { cause: error },
        );
      }
    });
  }

  private async withProgress(
    title: string,
    isLong: boolean,
    work: (progress: Progress, signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const controller = (this.controller = new AbortController());
    const location = isLong ? vscode.ProgressLocation.Notification : vscode.ProgressLocation.Window;
    await vscode.window.withProgress({ location, title, cancellable: true }, (progress, token) => {
      token.onCancellationRequested(() => {
        this.halted = true;
        controller.abort();
      });
      return work(progress, controller.signal);
    });
  }
}

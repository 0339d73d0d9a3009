import path from 'node:path';
import * as vscode from 'vscode';
import { partsOf } from '../../inspection/inspection';
import type { LogService } from '../../reports/service';
import type { OpenChat } from '../../rounds/open-chat';
import type { SourceEnvironment } from '../../sources/analyst';
import type { Log } from '../../sources/logs/log';
import { LoggedChat } from '../../sources/logs/logged-chat';
import { RecordedChat } from '../../sources/recorded-chat';
import { switchedOffTargets } from '../../sources/settings/targets';
import { inWorker } from '../../threads/in-worker';
import type { Action } from '../../views/screens/common';
import { InputError } from '../../workspace/errors';
import type { Diffs } from '../inspector/diffs';
import type { Focus } from '../inspector/inspector-panel';
import type { Inspectors } from '../inspector/inspectors';
import { LastingFixes } from './lasting-fixes';
import { LogTabs } from './log-tabs';
import { ReportPanel } from './report-panel';

interface Neighbours {
  readonly environment: SourceEnvironment;
  readonly inspectors: Inspectors;
  readonly diffs: Diffs;
  /** Where our own chats and the captured ones are stored, and how one of those is shown. */
  readonly ownFolders: readonly string[];
  readonly showStored: (file: string, focus: Focus) => Promise<void>;
  readonly act: (action: Action) => unknown;
}

/** Joins up what the editor does with agents' logs: their tabs, the report and the fixes. */
export class AgentLogs {
  /** Where the logs' bills are cached. */
  readonly cacheFile: string;
  readonly report: ReportPanel;
  private readonly tabs: LogTabs;
  private readonly fixes: LastingFixes;
  /** It is not the worker that counts, as reading a long log would hold that up. */
  readonly reader: LogService & vscode.Disposable;

  constructor(
    context: vscode.ExtensionContext,
    private readonly neighbours: Neighbours,
  ) {
    const { environment, inspectors, diffs, ownFolders, act } = neighbours;
    const cacheFile = path.join(context.globalStorageUri.fsPath, 'bills');
    this.cacheFile = cacheFile;
    this.reader = inWorker<LogService>(context.asAbsolutePath('dist/worker.js'));
    this.tabs = new LogTabs(inspectors, environment, this.reader);
    this.fixes = new LastingFixes(context.secrets, diffs);
    const openChat = (log: Log, focus: Focus) => this.show(log, focus);
    this.report = new ReportPanel({ context, environment, fixes: this.fixes, ownFolders, cacheFile, openChat, act });
  }

  show(log: Log, focus: Focus = {}): Promise<void> {
    return log.isOurs ? this.neighbours.showStored(log.file, focus) : this.tabs.show(log, focus);
  }

  /** Gives whether the file is an agent's log. Of several chats in it, the one that changed last is shown. */
  async showIfLog(file: string): Promise<boolean> {
    const [log] = await this.reader.agentLogsIn(file).catch(() => []);
    if (log) await this.show(log);
    return log !== undefined;
  }

  reportOn(open: OpenChat): Promise<void> {
    const { file } = open.chat;
    return this.report.show(open instanceof LoggedChat ? open.log : { file, id: path.parse(file).name });
  }

  /** Offers the settings that leave out what is switched off in the request on the screen. */
  async makeSwitchesLast(): Promise<void> {
    const { inspectors } = this.neighbours;
    const open = inspectors.chatOnScreen;
    const shown = inspectors.all.find(({ drawn }) => drawn?.open === open)?.drawn?.shown;
    if (!(open instanceof RecordedChat) || !shown) return;
    const workspace = (open instanceof LoggedChat ? open.log.workspace : undefined) ?? (await pickFolder());
    const asSent = shown.earlier ? partsOf(shown.earlier.inspection) : [];
    if (workspace)
      await this.fixes.offer(await open.clientName(), workspace, switchedOffTargets(partsOf(shown.inspection), asSent));
  }

  dispose(): void {
    vscode.Disposable.from(this.report, this.reader).dispose();
  }
}

async function pickFolder(): Promise<string | undefined> {
  const [only, second] = vscode.workspace.workspaceFolders ?? [];
  if (!only) throw new InputError('Open the folder that the agent works in, since its settings are there.');
  const folder = second
    ? await vscode.window.showWorkspaceFolderPick({ placeHolder: 'Which folder does the agent work in?' })
    : only;
  return folder?.uri.fsPath;
}

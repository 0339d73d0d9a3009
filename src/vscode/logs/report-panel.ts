import { existsSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { FullQuery } from '../../reports/report';
import type { LogService } from '../../reports/service';
import type { Summary } from '../../reports/summary';
import { knownSecrets } from '../../rounds/withhold';
import { memoised } from '../../shared/memoised';
import type { SourceEnvironment } from '../../sources/analyst';
import { keyOfLog, type Log } from '../../sources/logs/log';
import { inWorker } from '../../threads/in-worker';
import type { WebviewMessage } from '../../views/protocol';
import { adviceRows, fixRows, openTargets, type StoredFix } from '../../views/report-view';
import type { Action, Notice } from '../../views/screens/common';
import { reportScopes, type ReportScope, type ReportView } from '../../views/screens/report';
import { codeOf, reasonOf } from '../../workspace/errors';
import { isWithin, thisUser } from '../../workspace/workspace';
import { createPanel, type Focus } from '../inspector/inspector-panel';
import { pricesInUse } from '../settings/figures';
import { readLogSettings } from '../settings/settings';
import { throttled } from '../throttled';
import { loadPage, viewPoster } from '../webview-page';
import type { LastingFixes } from './lasting-fixes';
import { logPlaces, onDidChangeLogPlaces } from './log-places';

const mostRows = 100;

/** With limits V8 collects garbage sooner, so the worker takes far less memory even when it is well below them. */
const resourceLimits = { maxOldGenerationSizeMb: 1500, maxYoungGenerationSizeMb: 12 };

const failureInWords = (error: unknown) =>
  codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY'
    ? 'These logs are too large for one report. Choose fewer days, or one workspace.'
    : `The report failed: ${reasonOf(error)}`;

interface Neighbours {
  readonly context: vscode.ExtensionContext;
  readonly environment: SourceEnvironment;
  readonly fixes: LastingFixes;
  /** Where our own chats and the captured ones are stored. */
  readonly ownFolders: readonly string[];
  readonly cacheFile: string;
  readonly openChat: (log: Log, focus: Focus) => Promise<void>;
  readonly act: (action: Action) => unknown;
}

type ChatName = Pick<Log, 'file' | 'id'>;

/** The one tab of the cost report. Each report has a worker of its own, which Cancel ends. */
export class ReportPanel {
  private panel: vscode.WebviewPanel | undefined;
  private postView: ((view: ReportView) => void) | undefined;
  private readonly update = throttled(0, () => this.draw());
  private scope: ReportScope = 'workspace';
  private days = 0;
  private chat: ChatName | undefined;
  private summary: Summary | undefined;
  private readAt = 0;
  /** Why there is no summary. */
  private problem: Notice | undefined;
  private run: { readonly progress: Float64Array; stop(): void } | undefined;
  private readonly listeners: vscode.Disposable;

  constructor(private readonly neighbours: Neighbours) {
    this.listeners = vscode.Disposable.from(
      neighbours.fixes.onDidChange(this.update),
      onDidChangeLogPlaces(() => this.panel && void this.read()),
    );
  }

  /** With no chat, it shows the workspace's report, or that of all workspaces if this one has no chats. */
  async show(chat?: ChatName): Promise<void> {
    this.panel?.reveal();
    this.panel ??= this.create();
    this.chat = chat ?? this.chat;
    if (chat) this.scope = 'chat';
    else if (this.scope === 'chat') this.scope = 'workspace';
    const summary = await this.read();
    if (this.scope !== 'workspace' || !summary || summary.totals.rounds || !summary.otherChats) return;
    this.scope = 'all';
    await this.read();
  }

  dispose(): void {
    this.run?.stop();
    this.listeners.dispose();
  }

  private create(): vscode.WebviewPanel {
    const { extensionUri } = this.neighbours.context;
    const panel = createPanel('contextInspector.report', 'Cost Report');
    panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
    loadPage(panel.webview, extensionUri, 'report', (message) => this.receive(message, panel));
    panel.onDidDispose(() => {
      this.run?.stop();
      this.panel = undefined;
      this.postView = undefined;
      this.summary = undefined;
    });
    return panel;
  }

  private async query(): Promise<FullQuery> {
    const { environment, ownFolders, cacheFile } = this.neighbours;
    const folders = environment.sources().folders.map((folder) => folder.path);
    const chat = this.scope === 'chat' ? this.chat : undefined;
    const { user, paths } = logPlaces();
    // A chat may have been opened from any file, and Claude Code keeps its sub-agents in a folder of the same name.
    const ofChat = chat ? [chat.file, chat.file.replace(/\.jsonl$/i, '')] : [];
    const today = new Date();
    return {
      places: { user, paths: [...paths, ...[...ownFolders, ...ofChat].filter((place) => existsSync(place))] },
      folders: this.scope === 'workspace' ? folders : undefined,
      chat: chat && keyOfLog(chat),
      since: this.days && new Date(today.getFullYear(), today.getMonth(), today.getDate() + 1 - this.days).getTime(),
      models: environment.preferences().models,
      cacheFile,
      user: thisUser(),
      root: folders.length === 1 ? folders[0] : undefined,
      secrets: await knownSecrets(environment),
    };
  }

  /** Gives nothing if it fails, or is stopped. */
  private async read(): Promise<Summary | undefined> {
    const { context } = this.neighbours;
    this.run?.stop();
    const worker = inWorker<LogService>(context.asAbsolutePath(path.join('dist', 'worker.js')), { resourceLimits });
    const ticks = setInterval(this.update, 200);
    const run = {
      progress: new Float64Array(new SharedArrayBuffer(Float64Array.BYTES_PER_ELEMENT)),
      stop: () => {
        clearInterval(ticks);
        worker.dispose();
        if (this.run === run) this.run = undefined;
        this.update();
      },
    };
    this.run = run;
    this.readAt = Date.now();
    this.summary = undefined;
    this.problem = undefined;
    this.update();
    try {
      const query = await this.query();
      if (this.run !== run) return undefined;
      const summary = await worker.report(query, pricesInUse(context), mostRows, run.progress);
      if (this.run !== run) return undefined;
      this.summary = summary;
      return summary;
    } catch (error) {
      if (this.run === run) this.problem = { severity: 'error', message: failureInWords(error) };
      return undefined;
    } finally {
      run.stop();
    }
  }

  private notices(): Notice[] {
    const { summary, problem, scope } = this;
    const notices: Notice[] = problem ? [problem] : [];
    if (readLogSettings().consent !== 'on' && scope !== 'chat') {
      const fix = { label: 'Read them', action: 'readAgentLogs' } as const;
      notices.push({ severity: 'hint', message: 'The logs that agents keep in your home folder are not read.', fix });
    }
    return [...notices, ...(summary?.notes ?? []).map((message): Notice => ({ severity: 'warning', message }))];
  }

  /** The report has seen the earlier ones in the settings themselves, if they are still there. */
  private madeSinceReading(fixes: readonly StoredFix[]): StoredFix[] {
    return fixes.filter(({ at }) => at >= this.readAt);
  }

  private async draw(): Promise<void> {
    if (!this.postView) return;
    const fixes = await this.neighbours.fixes.all();
    const { scope, days, summary: whole } = this;
    const { folders } = this.neighbours.environment.sources();
    const inScope = fixes.filter(
      ({ workspace }) => scope === 'all' || folders.some((folder) => isWithin(folder.path, workspace)),
    );
    this.postView?.({
      scope,
      scopes: reportScopes.filter((each) => each !== 'chat' || this.chat),
      days,
      progress: this.run?.progress[0],
      notices: this.notices(),
      summary: whole && shownOf(whole),
      advice: adviceRows(whole, this.madeSinceReading(fixes)),
      fixes: fixRows(inScope, scope === 'chat' ? undefined : whole?.openings),
    });
  }

  private async receive(message: WebviewMessage, panel: vscode.WebviewPanel): Promise<unknown> {
    const { fixes, openChat, act } = this.neighbours;
    const log = 'chat' in message ? this.summary?.logs.get(message.chat) : undefined;
    switch (message.type) {
      case 'ready':
        this.postView = viewPoster(panel.webview);
        return this.update();
      case 'chooseReport':
        this.scope = message.scope ?? this.scope;
        this.days = message.days ?? this.days;
        return this.read();
      case 'cancelReport':
        if (this.run)
          this.problem = { severity: 'hint', message: 'The report was cancelled. Refresh starts it again.' };
        return this.run?.stop();
      case 'openPlace':
        return log && openChat(log, { round: message.round, part: message.part });
      case 'reportOnChat':
        return log && this.show(log);
      case 'fixAdvice': {
        const advice = this.summary?.advice[message.advice];
        if (!advice?.project) return undefined;
        const targets = openTargets(advice, this.madeSinceReading(await fixes.all()));
        return fixes.offer(advice.agent, advice.project.workspace, targets);
      }
      case 'undoFix':
        return fixes.undo(message.fix);
      case 'action':
        return act(message.action);
      default:
        return undefined;
    }
  }
}

/** The same object each time, so that a view that is drawn again is not sent again. */
const shownOf = memoised(
  ({ advice: _advice, openings: _openings, logs: _logs, notes: _notes, ...shown }: Summary) => shown,
);

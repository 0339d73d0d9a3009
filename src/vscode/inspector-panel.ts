import * as vscode from 'vscode';
import type { Phase } from '../agent/session';
import { roundsOf } from '../history/transcript';
import type { Action, HostMessage, WebviewMessage } from '../protocol';
import { inspectorView, type Shown } from '../views/inspector-view';
import { textPage, wholeText } from '../views/texts';
import { curlCommand } from '../wire/curl';
import type { Chats } from './chats';
import { showLines } from './editors';
import { throttled } from './throttled';
import { loadPage } from './webview-page';

/** The inspector's editor tab. Closing it decides nothing. */
export class InspectorPanel {
  private panel: vscode.WebviewPanel | undefined;
  private ready = false;
  private chosenRound: string | undefined;
  private partToSelect: string | undefined;
  private shown: Shown | undefined;
  private lastPhase: Phase['kind'] = 'idle';
  private readonly listener: vscode.Disposable;
  private readonly update = throttled(10, () => this.postState());
  private readonly measureRounds = throttled(0, async () => {
    const { session, inspections } = this.chats;
    if (await inspections.measureNext(roundsOf(session.chat.transcript))) this.update();
  });

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly chats: Chats,
    private readonly act: (action: Action) => unknown,
  ) {
    this.listener = chats.onDidChange(() => {
      const { kind } = chats.session.phase;
      // A new hold needs the user, so the view returns to it. The pieces of a streaming reply change nothing here.
      if (kind === 'held' && this.lastPhase !== 'held') this.chosenRound = undefined;
      if (kind !== 'replying' || this.lastPhase !== 'replying') this.update();
      this.lastPhase = kind;
    });
  }

  /** Shows a sent round, or the next request if none is named. */
  reveal({ round, part }: { round?: string; part?: string } = {}): void {
    [this.chosenRound, this.partToSelect] = [round, part];
    if (this.panel) this.panel.reveal();
    else {
      const options = { retainContextWhenHidden: true };
      this.adopt(
        vscode.window.createWebviewPanel(
          'contextInspector.inspector',
          'Prompt Inspector',
          vscode.ViewColumn.Active,
          options,
        ),
      );
    }
    this.update();
  }

  adopt(panel: vscode.WebviewPanel): void {
    // A tab restored from the last window can wake after a new one was opened.
    if (this.panel) return void panel.dispose();
    [this.panel, this.ready] = [panel, false];
    panel.iconPath = vscode.Uri.joinPath(this.extensionUri, 'media', 'icon.png');
    panel.onDidDispose(() => ([this.panel, this.shown] = [undefined, undefined]));
    loadPage(panel.webview, this.extensionUri, 'inspector', (message) => this.receive(message));
  }

  dispose(): void {
    this.listener.dispose();
  }

  private post(message: HostMessage): void {
    void this.panel?.webview.postMessage(message);
  }

  private async postState(): Promise<void> {
    if (!this.panel || !this.ready) return;
    const { view, shown } = await inspectorView(this.chats.session, this.chats.inspections, this.chosenRound);
    this.shown = shown;
    this.post({ type: 'inspector', view });
    if (this.partToSelect) this.post({ type: 'selectPart', part: this.partToSelect });
    this.partToSelect = undefined;
    this.measureRounds();
  }

  private async receive(message: WebviewMessage): Promise<unknown> {
    const { shown } = this;
    const { session } = this.chats;
    switch (message.type) {
      case 'ready':
        this.ready = true;
        return this.update();
      case 'action':
        return this.act(message.action);
      case 'send':
        return session.send(message.approval, message.toTheEnd);
      case 'selectRound':
        this.chosenRound = message.round;
        return this.update();
      case 'choose':
        return session.choose(message.choice);
      case 'openSource': {
        const source = shown?.request.labels.find(({ id }) => id === message.part)?.source;
        return source && showLines(source.file, source.lines);
      }
      case 'copy':
        if (!shown) return undefined;
        await vscode.env.clipboard.writeText(
          message.target === 'curl' ? curlCommand(shown.request) : wholeText(shown, message.target),
        );
        return vscode.window.setStatusBarMessage(
          message.target === 'curl' ? 'Copied. The command reads the key from $API_KEY.' : 'Copied.',
          4000,
        );
      case 'readText':
        return (
          shown &&
          this.post({
            type: 'text',
            ticket: message.ticket,
            page: await textPage(shown, message, session.environment.analyst),
          })
        );
      default:
        return undefined;
    }
  }
}

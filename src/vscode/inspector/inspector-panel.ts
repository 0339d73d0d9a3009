import * as vscode from 'vscode';
import type { Analyst } from '../../inspection/analyst';
import { curlCommand } from '../../request/sending/curl';
import type { Shown, Subject } from '../../views/inspector/request-view';
import { textPage, wholeText } from '../../views/inspector/texts';
import type { HostMessage, WebviewMessage } from '../../views/protocol';
import { showLine } from '../editors';
import { throttled } from '../throttled';
import { loadPage } from '../webview-page';
import { findingIn } from './findings';

export interface PanelSurroundings {
  readonly extensionUri: vscode.Uri;
  readonly analyst: Analyst;
  /** Gets the messages that would change something. The panel itself only shows. */
  readonly onMessage: (message: WebviewMessage) => unknown;
}

/** What to bring into view: a round, a part of it, the form for answering by hand, or the review. */
export type Focus = Omit<Extract<WebviewMessage, { type: 'reveal' }>, 'type'>;

export const createPanel = (viewType: string, title: string): vscode.WebviewPanel =>
  vscode.window.createWebviewPanel(viewType, title, vscode.ViewColumn.Active, { retainContextWhenHidden: true });

/** One inspector tab, for as long as it is open. Closing it decides nothing. */
export class InspectorPanel {
  readonly update = throttled(10, () => this.postState());
  private listening = false;
  private drawn = '';
  private chosen: Focus = {};
  private shown: Shown | undefined;
  private readonly measure = throttled(0, async () => (await this.subject.measure()) && this.update());

  constructor(
    readonly panel: vscode.WebviewPanel,
    private readonly subject: Subject,
    private readonly surroundings: PanelSurroundings,
  ) {
    panel.iconPath = vscode.Uri.joinPath(surroundings.extensionUri, 'media', 'icon.png');
    panel.onDidDispose(() => (this.listening = false));
    loadPage(panel.webview, surroundings.extensionUri, 'inspector', (message) => this.receive(message));
  }

  /** With no round named, the subject chooses. */
  show(chosen: Focus): void {
    this.chosen = chosen;
    this.update();
  }

  private post(message: HostMessage): void {
    const json = JSON.stringify(message);
    if (!this.listening || json === this.drawn) return;
    if (message.type === 'inspector') this.drawn = json;
    void this.panel.webview.postMessage(json);
  }

  private async postState(): Promise<void> {
    if (!this.listening) return;
    const { round, part, answer, review } = this.chosen;
    this.chosen = { round };
    const { view, shown } = await this.subject.view(round);
    this.shown = shown;
    this.post({ type: 'inspector', view });
    if (part) this.post({ type: 'selectPart', part });
    if (review) this.post({ type: 'showReview' });
    if (answer) this.post({ type: 'answerByHand' });
    this.measure();
  }

  private async receive(message: WebviewMessage): Promise<unknown> {
    const { shown } = this;
    switch (message.type) {
      case 'ready':
        [this.listening, this.drawn] = [true, ''];
        return this.update();
      case 'selectRound':
        return this.show(message);
      case 'openSource': {
        const source = shown?.request.labels.find(({ key }) => key === message.part)?.source;
        return source && showLine(source.file, source.lines?.[0]);
      }
      case 'finding': {
        const { place } = findingIn(shown?.inspection, message.key) ?? {};
        return message.verb === 'open'
          ? place && showLine(place.file, place.line)
          : this.surroundings.onMessage(message);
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
            page: await textPage(shown, message, this.surroundings.analyst),
          })
        );
      default:
        return this.surroundings.onMessage(message);
    }
  }
}

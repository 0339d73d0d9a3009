import * as vscode from 'vscode';
import type { OpenChat } from '../../rounds/open-chat';
import type { Compared } from '../../views/inspector/comparison';
import { viewPoster } from '../webview-page';
import type { Diffs } from './diffs';
import { createPanel, InspectorPanel, loadInspector, type Owner, type PanelServices } from './inspector-panel';

/** This window's inspector tabs. It knows which chat is on the screen, which is the one that a command acts on. */
export class Inspectors {
  private readonly drawn = new vscode.EventEmitter<void>();
  readonly onDidDraw = this.drawn.event;
  /** The tab that had the focus last comes last. */
  private tabs: { panel: vscode.WebviewPanel; chat: () => OpenChat | undefined; inspector?: InspectorPanel }[] = [];

  constructor(readonly services: Omit<PanelServices, 'onDrawn'>) {}

  /** Absent when no inspector is in view. */
  get chatOnScreen(): OpenChat | undefined {
    return this.tabOnScreen?.chat();
  }

  /** The one that shows `chatOnScreen`, unless that is a comparison. */
  get onScreen(): InspectorPanel | undefined {
    return this.tabOnScreen?.inspector;
  }

  /** It may be behind another tab, as it is once a click in it has opened a file. */
  get lastUsed(): InspectorPanel | undefined {
    return this.all.at(-1);
  }

  /** After a change in the workspace. A view with no origins, such as our own chat's, has none that it could outdate. */
  redrawOrigins(): void {
    if (this.lastUsed?.drawn?.shown?.origins) this.lastUsed.update();
  }

  showPart(part: string): void {
    const inspector = this.lastUsed;
    inspector?.panel.reveal();
    inspector?.show({ round: inspector.drawn?.view.selected, part });
  }

  get all(): InspectorPanel[] {
    return this.tabs.flatMap(({ inspector }) => inspector ?? []);
  }

  /** After a change that holds for every chat, such as new prices. */
  async analyseAgain(): Promise<void> {
    for (const inspector of this.all) {
      await inspector.drawn?.open?.analyseAgain();
      inspector.update();
    }
  }

  open(panel: vscode.WebviewPanel, owner: Owner): InspectorPanel {
    const inspector = new InspectorPanel(panel, owner, { ...this.services, onDrawn: () => this.drawn.fire() });
    this.track({ panel, inspector, chat: () => inspector.drawn?.open ?? owner.subject().open });
    return inspector;
  }

  /** While a comparison is on the screen, commands act on the chat from which it was opened. */
  openComparison({ view, titles, texts }: Compared, origin: OpenChat, diffs: Diffs): void {
    const panel = createPanel('contextInspector.comparison', 'Comparison');
    loadInspector(panel, this.services.extensionUri, async (message) => {
      if (message.type === 'ready') viewPoster(panel.webview)(view);
      if (message.type === 'openDiff') await diffs.show(titles.join(' ↔ '), texts(message.part));
    });
    this.track({ panel, chat: () => origin });
  }

  dispose(): void {
    this.drawn.dispose();
  }

  private get tabOnScreen() {
    return this.tabs.find(({ panel }) => panel.active) ?? this.tabs.findLast(({ panel }) => panel.visible);
  }

  private track(tab: Inspectors['tabs'][number]): void {
    const others = () => this.tabs.filter((each) => each !== tab);
    this.tabs.push(tab);
    tab.panel.onDidChangeViewState(() => {
      if (!tab.panel.active) return;
      this.tabs = [...others(), tab];
      this.drawn.fire();
    });
    tab.panel.onDidDispose(() => {
      this.tabs = others();
      this.drawn.fire();
    });
  }
}

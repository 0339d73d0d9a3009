import * as vscode from 'vscode';
import type { Choice } from '../../request/choices';
import { roundsOf } from '../../rounds/transcript';
import type { Waiting } from '../../sources/capture/waiting';
import { capturedView, type Captured } from '../../views/inspector/captured-view';
import type { WebviewMessage } from '../../views/protocol';
import type { Action } from '../../views/screens/common';
import type { Capturing } from '../capture/capturing';
import type { Chats } from '../chat/chats';
import { readCaptureSettings } from '../settings/settings';
import { actOnFinding } from './findings';
import { InspectorPanel } from './inspector-panel';

/** The inspector of captured chats. It follows the newest until the user picks one, and turns to any that is held. */
export class CapturedInspector {
  private open: InspectorPanel | undefined;
  private picked: Captured | undefined;
  private held: Waiting | undefined;
  /** The approval of the request that was drawn last. */
  private drawn: string | undefined;
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly capturing: Capturing,
    private readonly chats: Chats,
    private readonly act: (action: Action) => unknown,
  ) {
    this.listener = capturing.onDidChange(() => {
      const { waiting } = capturing.capture;
      if (this.held && waiting.includes(this.held)) return this.open?.update();
      this.held = waiting.find(({ conversation }) => !conversation.aside) ?? waiting[0];
      if (!this.held) return this.open?.update();
      this.picked = undefined;
      // The user may be typing in the agent's terminal.
      this.reveal(true);
    });
  }

  get current(): Captured | undefined {
    const { chats } = this.capturing.capture;
    return (
      this.picked ??
      this.held?.chat ??
      chats.findLast(({ last, chat }) => chat.saved && !last.aside) ??
      chats.findLast(({ chat }) => chat.saved)
    );
  }

  get isActive(): boolean {
    return this.open?.panel.active ?? false;
  }

  async pick(file: string | undefined): Promise<void> {
    const { chats, waiting } = this.capturing.capture;
    const live = chats.find(({ chat }) => chat.file === file);
    const saved = file && !live ? await this.chats.history(file) : undefined;
    if (saved) this.capturing.tidy();
    this.picked = live ?? (saved && { ...saved, title: saved.chat.title });
    this.held = waiting.find(({ chat }) => chat === live) ?? this.held;
    this.reveal();
  }

  reveal(preserveFocus = false): void {
    this.open?.panel.reveal(undefined, preserveFocus);
    (this.open ??= this.create(preserveFocus)).show({});
  }

  /** For the command, which has no approval of its own. */
  sendShown(): void {
    if (this.drawn) this.held?.approve(this.drawn);
  }

  refuse(): void {
    if (this.held?.approval === this.drawn) this.held?.refuse();
  }

  dispose(): void {
    this.listener.dispose();
  }

  private create(preserveFocus: boolean): InspectorPanel {
    const panel = vscode.window.createWebviewPanel(
      'contextInspector.captured',
      'Captured Requests',
      { viewColumn: vscode.ViewColumn.Active, preserveFocus },
      { retainContextWhenHidden: true },
    );
    panel.onDidDispose(() => (this.open = this.picked = this.drawn = undefined));
    const subject = {
      view: async (chosen: string | undefined) => {
        const { isOn, capture, lastProblem } = this.capturing;
        const drawn = await capturedView(this.current, chosen, {
          hold: isOn ? readCaptureSettings().hold : undefined,
          waiting: capture.waiting,
          lastProblem: this.picked ? undefined : lastProblem,
          isTouched: capture.isTouched,
          backlog: capture.backlog,
        });
        this.drawn = drawn.view.decision?.approval;
        return drawn;
      },
      measure: async () =>
        (await this.current?.inspections.measureSome(roundsOf(this.current.chat.transcript).reverse())) ?? false,
    };
    const { analyst } = this.capturing.environment;
    return new InspectorPanel(panel, subject, {
      extensionUri: this.extensionUri,
      analyst,
      onMessage: (message) => this.receive(message),
    });
  }

  private async receive(message: WebviewMessage): Promise<unknown> {
    const { held, capturing } = this;
    const { capture, environment } = capturing;
    if (message.type === 'action' && message.action !== 'undo') return this.act(message.action);
    // Parts are named by their place, which means something else in another request.
    if (!held || !this.drawn?.endsWith(held.id)) return undefined;
    const choose = (choice: Choice) => capture.choose(held, choice);
    switch (message.type) {
      case 'action':
        return capture.undo(held);
      case 'send':
        held.approve(message.approval);
        return this.open?.update();
      case 'choose':
        return choose(message.choice);
      case 'finding':
        await actOnFinding(held.offered.inspection, message, { environment, choose });
        return capture.reexamine();
      default:
        return undefined;
    }
  }
}

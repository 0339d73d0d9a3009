import * as vscode from 'vscode';
import type { Hold } from '../../rounds/hold';
import type { CapturedRequest } from '../../sources/capture/capture';
import type { RecordedChat } from '../../sources/recorded-chat';
import { recordedSubject } from '../../views/inspector/recorded-subject';
import type { Subject } from '../../views/inspector/subject';
import type { Chats } from '../chat/chats';
import { createPanel, type Focus, type InspectorPanel } from '../inspector/inspector-panel';
import type { Inspectors } from '../inspector/inspectors';
import { readCaptureSettings, readPreferences } from '../settings/settings';
import type { Capturing } from './capturing';

/** Opens the inspector on captured chats. It follows the newest until the user picks one, and turns to any that is held. */
export class CapturedTab {
  private open: InspectorPanel | undefined;
  private picked: RecordedChat | undefined;
  private held: Hold<CapturedRequest> | undefined;
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly inspectors: Inspectors,
    private readonly capturing: Capturing,
    private readonly chats: Chats,
  ) {
    this.listener = vscode.Disposable.from(
      capturing.onDidChange(() => this.follow()),
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration('contextInspector.hold') && this.open?.update(),
      ),
      capturing.onDidDelete((file) => {
        if (this.picked?.chat.file === file) this.picked = undefined;
      }),
    );
  }

  get isActive(): boolean {
    return this.open?.panel.active ?? false;
  }

  /** Names the held request that is on the screen. */
  get shownApproval(): string | undefined {
    return this.open?.drawn?.view.decision?.approval;
  }

  /** The chat in a file of the list of chats. One that is open is not opened twice, as both would write to the file. */
  async chatIn(file: string): Promise<RecordedChat> {
    const open = [...this.capturing.capture.chats, this.picked].find((each) => each?.chat.file === file);
    return open ?? this.chats.stored(file, () => this.open?.update());
  }

  async pick(file: string | undefined, focus: Focus = {}): Promise<void> {
    this.picked = file === undefined ? undefined : await this.chatIn(file);
    this.held = this.capturing.capture.holdIn(this.picked) ?? this.held;
    this.capturing.tidy();
    this.reveal(false, focus);
  }

  reveal(preserveFocus = false, focus: Focus = {}): void {
    this.open?.panel.reveal(undefined, preserveFocus);
    this.open ??= this.create(preserveFocus);
    this.open.show(focus);
  }

  dispose(): void {
    this.listener.dispose();
  }

  private follow(): void {
    const { waiting } = this.capturing.capture;
    if (this.held && waiting.includes(this.held)) return this.open?.update();
    this.held = waiting.find(({ offered }) => !offered.conversation.aside) ?? waiting[0];
    if (!this.held) return this.open?.update();
    this.picked = undefined;
    // The user may be typing in the agent's terminal.
    this.reveal(true);
  }

  private subject(): Subject {
    const { isOn, capture, lastProblem } = this.capturing;
    const saved = capture.chats.filter(({ chat }) => chat.saved);
    const newest = saved.findLast(({ end }) => !end.conversation.aside) ?? saved.at(-1);
    return recordedSubject(this.picked ?? this.held?.offered.chat ?? newest, {
      capture,
      hold: isOn ? readCaptureSettings().hold : undefined,
      chatHold: readPreferences().hold,
      lastProblem: this.picked ? undefined : lastProblem,
    });
  }

  private create(preserveFocus: boolean): InspectorPanel {
    const panel = createPanel('contextInspector.captured', 'Captured Requests', preserveFocus);
    panel.onDidDispose(() => {
      this.open = undefined;
      this.picked = undefined;
    });
    return this.inspectors.open(panel, {
      subject: () => this.subject(),
      receive: async (message) => {
        if (message.type === 'send') await this.capturing.capture.send(message.approval);
        if (message.type === 'refuse') this.capturing.capture.refuse(message.approval);
      },
    });
  }
}

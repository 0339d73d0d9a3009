import { restMilliseconds } from '../shared/double-click';
import type { Capture } from '../sources/capture/capture';
import type { CapturedTab } from './capture/captured-tab';
import type { Chats } from './chat/chats';

/** The commands that decide a held request. They name no request, so a key that is pressed twice must not decide the next. */
export class DecisionCommands {
  private decidedAt = 0;

  constructor(
    private readonly chats: Chats,
    private readonly captured: CapturedTab,
    private readonly capture: Capture,
  ) {}

  async send(): Promise<void> {
    if (this.isOwnHeld && !this.captured.isActive) await this.decide(() => this.chats.session.runner.sendHeld());
    else await this.decideCaptured((approval) => this.capture.send(approval));
  }

  async runToEnd(): Promise<void> {
    if (this.isOwnHeld) await this.decide(() => this.chats.session.runner.sendHeld(true));
  }

  refuse(): Promise<void> {
    return this.decideCaptured((approval) => this.capture.refuse(approval));
  }

  private get isOwnHeld(): boolean {
    const { next, side } = this.chats.session;
    return (side.hold ?? next.hold) !== undefined;
  }

  private async decideCaptured(decision: (approval: string) => unknown): Promise<void> {
    const approval = this.captured.shownApproval;
    if (approval) await this.decide(() => decision(approval));
  }

  private async decide(decision: () => unknown): Promise<void> {
    if (Date.now() - this.decidedAt < restMilliseconds) return;
    this.decidedAt = Date.now();
    await decision();
  }
}

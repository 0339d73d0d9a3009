import type * as vscode from 'vscode';
import type { Phase } from '../../chat/runner';
import { ownSubject } from '../../views/chat/own-subject';
import type { WebviewMessage } from '../../views/protocol';
import { createPanel, type Focus, type InspectorPanel } from '../inspector/inspector-panel';
import type { Inspectors } from '../inspector/inspectors';
import type { Chats } from './chats';
import { choose } from './dialogs';
import { signIn } from './sign-in';

/** Opens the inspector on our own chat, and turns it to whatever needs the user. There is at most one such tab. */
export class OwnInspector {
  private open: InspectorPanel | undefined;
  private lastState: Phase['kind'] | 'asking' | 'sideRequest' = 'idle';
  private reviewing = false;
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly inspectors: Inspectors,
    private readonly chats: Chats,
    private readonly switchServer: (name: string, on: boolean) => Promise<unknown>,
  ) {
    this.listener = chats.onDidChange(() => this.follow());
  }

  /** Shows a sent round, or the next request if none is named. */
  reveal(chosen: Focus = {}): void {
    if (this.open) this.open.panel.reveal();
    else this.adopt(createPanel('contextInspector.inspector', 'Prompt Inspector'));
    this.open?.show(chosen);
  }

  adopt(panel: vscode.WebviewPanel): void {
    // A tab restored from the last window can wake after a new one was opened.
    if (this.open) {
      panel.dispose();
      return;
    }
    this.open = this.inspectors.open(panel, {
      subject: () => ownSubject(this.chats.session),
      choose: (choice) => choose(this.chats.session, choice),
      receive: (message) => this.receive(message),
    });
    panel.onDidDispose(() => (this.open = undefined));
  }

  dispose(): void {
    this.listener.dispose();
  }

  private follow(): void {
    const { gate, side, runner, compactor } = this.chats.session;
    const waitingFor = side.hold ? 'sideRequest' : gate.question && 'asking';
    const state = waitingFor ?? runner.phase.kind;
    const isNew = state !== this.lastState;
    this.lastState = state;
    // A new hold needs the user, so the view returns to it. The pieces of a reply or of a command's output change nothing here.
    if (isNew && (state === 'held' || state === 'sideRequest')) this.open?.show({});
    else if (isNew || (state !== 'replying' && state !== 'tools')) this.open?.update();
    // An automatic compaction opens and closes its review while the request is being prepared.
    const wasReviewing = this.reviewing;
    this.reviewing = compactor.review !== undefined && (wasReviewing || state === 'held' || state === 'idle');
    if (this.reviewing && !wasReviewing) this.reveal({ review: true });
  }

  private async receive(message: WebviewMessage): Promise<unknown> {
    const { session } = this.chats;
    const { compactor } = session;
    switch (message.type) {
      case 'send':
        return session.runner.send(message.approval, message);
      case 'switchServer':
        return this.switchServer(message.server, message.on);
      case 'signIn':
        return signIn(session.environment.servers, message.server);
      case 'signOut':
        return session.environment.servers.signOut(message.server);
      case 'review':
        return compactor.change(message.budget ? { budget: message.budget } : { kept: message.kept ?? [] });
      case 'summarise':
        return compactor.summarise(message.steer);
      case 'editSummary':
        return compactor.editSummary(message.text);
      case 'writeReply':
        return session.writeReply(message.reply);
      case 'acceptMethod': {
        const compaction = await compactor.proposal(message.method);
        return compaction && choose(session, compaction);
      }
      default:
        return undefined;
    }
  }
}

import type * as vscode from 'vscode';
import type { Phase } from '../../chat/session';
import { roundsOf } from '../../rounds/transcript';
import { inspectorView } from '../../views/inspector/inspector-view';
import type { WebviewMessage } from '../../views/protocol';
import type { Action } from '../../views/screens/common';
import type { Chats } from '../chat/chats';
import { choose, onFinding } from '../chat/dialogs';
import { createPanel, InspectorPanel, type Focus } from './inspector-panel';

interface Verbs {
  readonly act: (action: Action) => unknown;
  readonly switchServer: (name: string, on: boolean) => Promise<unknown>;
  readonly onRound: (verb: Extract<WebviewMessage, { type: 'round' }>['verb'], round: string) => unknown;
}

/** The inspector of the open chat. There is at most one. */
export class ChatInspector {
  private open: InspectorPanel | undefined;
  private lastPhase: Phase['kind'] | 'asking' | 'aside' = 'idle';
  private reviewing = false;
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly chats: Chats,
    private readonly verbs: Verbs,
  ) {
    this.listener = chats.onDidChange(() => {
      const { gate, side, phase } = chats.session;
      const kind = side.held ? 'aside' : gate.question ? 'asking' : phase.kind;
      // A new hold needs the user, so the view returns to it. The pieces of a reply or of a command's output change nothing here.
      if ((kind === 'held' || kind === 'aside') && kind !== this.lastPhase) this.open?.show({});
      else if (kind !== this.lastPhase || (kind !== 'replying' && kind !== 'tools')) this.open?.update();
      this.lastPhase = kind;
      // An automatic compaction opens and closes its review while the request is being prepared.
      const reviewing =
        chats.session.compactor.review !== undefined && (this.reviewing || kind === 'held' || kind === 'idle');
      if (reviewing && !this.reviewing) this.reveal({ review: true });
      this.reviewing = reviewing;
    });
  }

  /** Shows a sent round, or the next request if none is named. */
  reveal(chosen: Focus = {}): void {
    if (this.open) this.open.panel.reveal();
    else this.adopt(createPanel('contextInspector.inspector', 'Prompt Inspector'));
    this.open?.show(chosen);
  }

  adopt(panel: vscode.WebviewPanel): void {
    // A tab restored from the last window can wake after a new one was opened.
    if (this.open) return void panel.dispose();
    const { chats, extensionUri } = this;
    const subject = {
      view: (chosen: string | undefined) => inspectorView(chats.session, chosen),
      measure: () =>
        chats.session.inspections.measureSome(roundsOf(chats.session.chat.transcript).reverse(), () =>
          chats.session.settled(),
        ),
    };
    const { analyst } = chats.session.environment;
    this.open = new InspectorPanel(panel, subject, {
      extensionUri,
      analyst,
      onMessage: (message) => this.receive(message),
    });
    panel.onDidDispose(() => (this.open = undefined));
  }

  dispose(): void {
    this.listener.dispose();
  }

  private async receive(message: WebviewMessage): Promise<unknown> {
    const { session } = this.chats;
    const { compactor } = session;
    switch (message.type) {
      case 'action':
        return this.verbs.act(message.action);
      case 'send':
        return session.send(message.approval, message.toTheEnd, message.handReply, message.hold);
      case 'switchServer':
        return this.verbs.switchServer(message.server, message.on);
      case 'round':
        return this.verbs.onRound(message.verb, message.round);
      case 'finding':
        return onFinding(session, message);
      case 'choose':
        return choose(session, message.choice);
      case 'review':
        return compactor.change(message.budget ? { budget: message.budget } : { kept: message.kept ?? [] });
      case 'summarise':
        return compactor.summarise(message.steer);
      case 'editSummary': {
        const { summary } = compactor.review ?? {};
        return compactor.change({
          summary: summary && message.text.trim() ? { ...summary, text: message.text } : undefined,
        });
      }
      case 'acceptWay': {
        const compaction = await compactor.proposal(message.way);
        return compaction && choose(session, compaction);
      }
      default:
        return undefined;
    }
  }
}

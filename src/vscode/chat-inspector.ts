import type * as vscode from 'vscode';
import { choiceEntry } from '../agent/choosing';
import type { Phase } from '../agent/session';
import { roundsOf } from '../history/transcript';
import type { Action, WebviewMessage } from '../protocol';
import { inspectorView } from '../views/inspector-view';
import type { Chats } from './chats';
import { createPanel, InspectorPanel, type Focus } from './inspector-panel';
import { acceptsLostThinking } from './questions';

/** The inspector of the open chat. There is at most one. */
export class ChatInspector {
  private open: InspectorPanel | undefined;
  private lastPhase: Phase['kind'] | 'asking' | 'aside' = 'idle';
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly chats: Chats,
    private readonly act: (action: Action) => unknown,
    private readonly switchServer: (name: string, on: boolean) => Promise<unknown>,
  ) {
    this.listener = chats.onDidChange(() => {
      const { gate, side, phase } = chats.session;
      const kind = side.held ? 'aside' : gate.question ? 'asking' : phase.kind;
      // A new hold needs the user, so the view returns to it. The pieces of a reply or of a command's output change nothing here.
      if ((kind === 'held' || kind === 'aside') && kind !== this.lastPhase) this.open?.show({});
      else if (kind !== this.lastPhase || (kind !== 'replying' && kind !== 'tools')) this.open?.update();
      this.lastPhase = kind;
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
      measure: () => chats.session.inspections.measureSome(roundsOf(chats.session.chat.transcript).reverse()),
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

  private async receive(message: WebviewMessage): Promise<void> {
    const { session } = this.chats;
    if (message.type === 'action') await this.act(message.action);
    else if (message.type === 'send') await session.send(message.approval, message.toTheEnd, message.handReply);
    else if (message.type === 'switchServer') await this.switchServer(message.server, message.on);
    else if (
      message.type === 'choose' &&
      (await acceptsLostThinking(session, [choiceEntry(message.choice, session.live?.prompt)]))
    ) {
      await session.choose(message.choice);
    }
  }
}

import * as vscode from 'vscode';
import { undoWrite } from '../../chat/calls/undo-write';
import { withAttachments } from '../../chat/draft';
import type { Attachable } from '../../chat/prompt/question/attachment';
import { savedPrompts } from '../../chat/prompt/question/saved-prompts';
import { chatView, turnsAtOnce } from '../../views/chat/chat-view';
import { findMentions, findPrompts } from '../../views/chat/mentions';
import { shownOutput } from '../../views/outputs';
import type { HostMessage, WebviewMessage } from '../../views/protocol';
import type { Action } from '../../views/screens/common';
import type { Editors } from '../editors';
import type { ChatInspector } from '../inspector/chat-inspector';
import { throttled } from '../throttled';
import { loadPage } from '../webview-page';
import type { Chats } from './chats';
import { choose, onFinding } from './dialogs';
import { saveAsExample } from './memory-and-examples';
import { mentionable, openReference } from './references';

interface Neighbours {
  readonly chats: Chats;
  readonly editors: Editors;
  readonly inspector: ChatInspector;
  readonly act: (action: Action) => unknown;
}

/** The sidebar chat: sends it the state, and passes on what the user does in it. */
export class ChatPane {
  private view: vscode.WebviewView | undefined;
  /** What the page has once it is ready, so that only news is posted and typing is not overwritten by its echo. */
  private known: { view?: string; text?: string } | undefined;
  private pasted = 0;
  private drawn = { file: '', turns: turnsAtOnce };
  private readonly listeners: vscode.Disposable;
  private readonly update = throttled(30, () => this.postState());

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly neighbours: Neighbours,
  ) {
    const { chats, editors } = neighbours;
    this.listeners = vscode.Disposable.from(
      chats.onDidChange(this.update),
      // A saved prompt may hold the selection.
      editors.onDidChange(() =>
        chats.session.draft.text.startsWith('/') ? chats.session.setDraft(chats.session.draft) : this.update(),
      ),
    );
  }

  adopt(view: vscode.WebviewView): void {
    [this.view, this.known] = [view, undefined];
    view.onDidDispose(() => (this.view = undefined));
    loadPage(view.webview, this.extensionUri, 'chat', (message) => this.receive(message));
  }

  async reveal(): Promise<void> {
    await vscode.commands.executeCommand('contextInspector.chat.focus');
  }

  async attach(attachments: readonly Attachable[]): Promise<void> {
    const { session } = this.neighbours.chats;
    session.setDraft(withAttachments(session.draft, attachments));
    await this.reveal();
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private post(message: HostMessage): void {
    void this.view?.webview.postMessage(JSON.stringify(message));
  }

  private postState(): void {
    if (!this.view || !this.known) return;
    const { session } = this.neighbours.chats;
    const { phase, draft, chat } = session;
    if (this.drawn.file !== chat.file) this.drawn = { file: chat.file, turns: turnsAtOnce };
    const view = chatView(session, this.neighbours.editors.active, this.drawn.turns);
    const json = JSON.stringify(view);
    // The text goes first, as the view brings the box that the user can type in.
    if (draft.text !== this.known.text) this.post({ type: 'setText', text: draft.text });
    if (json !== this.known.view) this.post({ type: 'chat', view });
    if (phase.kind === 'replying') {
      this.post({
        type: 'progress',
        outputs: phase.progress.outputs.map(shownOutput),
        retrying: phase.progress.retrying,
      });
    }
    this.known = { view: json, text: draft.text };
    this.view.description = chat.saved ? chat.title : undefined;
    // A webview's badge is not cleared by `undefined`. A zero is not drawn.
    this.view.badge = {
      value: Number(view.decision?.held === true || view.question !== undefined),
      tooltip: 'The chat is waiting for you',
    };
  }

  private async receive(message: WebviewMessage): Promise<unknown> {
    const { chats, editors, inspector, act } = this.neighbours;
    const { session } = chats;
    const { draft } = session;
    switch (message.type) {
      case 'ready':
        this.known = {};
        return this.update();
      case 'action':
        return act(message.action);
      case 'send':
        return session.send(message.approval, message.toTheEnd);
      case 'typed':
        this.known = { ...this.known, text: message.text };
        return session.setDraft({ ...draft, text: message.text });
      case 'submit':
        return session.phase.kind === 'held' ? session.addNote(draft) : session.submit();
      case 'showEarlier':
        this.drawn.turns += turnsAtOnce;
        return this.update();
      case 'findMentions':
        return this.post({
          type: 'mentions',
          query: `@${message.query}`,
          mentions: findMentions(await mentionable(), message.query),
        });
      case 'findPrompts': {
        const names = [...(await savedPrompts(session.environment.sources())).keys()];
        return this.post({ type: 'mentions', query: `/${message.query}`, mentions: findPrompts(names, message.query) });
      }
      case 'saveExample':
        return saveAsExample(session, message.question);
      case 'attach': {
        const attachment = (await mentionable()).get(message.mention);
        return attachment && session.setDraft(withAttachments(session.draft, [attachment]));
      }
      case 'pasteImage': {
        const name = `Pasted image ${++this.pasted}`;
        return session.setDraft(withAttachments(draft, [{ kind: 'image', name, base64: message.base64 }]));
      }
      case 'detach': {
        const attachments = draft.attachments.filter((each) => each.id !== message.chip);
        return session.setDraft({ ...draft, attachments });
      }
      case 'answerCall':
        return session.gate.answer(message.question, message.answer);
      case 'undoWrite':
        return undoWrite(session, message.round, message.call);
      case 'finding':
        return onFinding(session, message);
      case 'choose':
        return choose(session, message.choice);
      case 'undoChoice':
        return session.undo(message.choice);
      case 'rewrite':
        return session.rewrite(message.question);
      case 'reveal':
        return inspector.reveal(message);
      case 'openReference':
        return openReference(message.reference);
      case 'code':
        return message.use === 'copy' ? vscode.env.clipboard.writeText(message.text) : editors.insert(message.text);
      default:
        return undefined;
    }
  }
}

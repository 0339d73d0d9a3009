import * as vscode from 'vscode';
import { undoWrite } from '../../chat/calls/undo-write';
import { pastedImage, withAttachments } from '../../chat/draft';
import { savedPrompts } from '../../chat/prompt/question/saved-prompts';
import type { Attachable } from '../../rounds/turns';
import { chatView, turnsAtOnce } from '../../views/chat/chat-view';
import { findMentions, findPrompts } from '../../views/chat/mentions';
import { shownOutput } from '../../views/outputs';
import type { HostMessage, WebviewMessage } from '../../views/protocol';
import type { ChatView } from '../../views/screens/chat';
import type { Action } from '../../views/screens/common';
import { showLine, type Editors } from '../editors';
import { throttled } from '../throttled';
import { loadPage, postTo, viewPoster } from '../webview-page';
import type { Chats } from './chats';
import { choose, onFinding } from './dialogs';
import { saveAsExample } from './memory-and-examples';
import type { OwnInspector } from './own-inspector';
import { mentionable, openReference } from './references';

interface Neighbours {
  readonly chats: Chats;
  readonly editors: Editors;
  readonly inspector: OwnInspector;
  readonly act: (action: Action) => unknown;
}

/** The sidebar chat: sends it the state, and passes on what the user does in it. */
export class ChatPane {
  private view: vscode.WebviewView | undefined;
  /** Set once the page is ready. `text` is what its message box has, so that typing is not overwritten by its echo. */
  private page: { postView: (view: ChatView) => void; text?: string } | undefined;
  /** Counts our changes to the text of the message box. */
  private revision = 0;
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
        chats.session.composer.draft.text.startsWith('/')
          ? chats.session.composer.setDraft(chats.session.composer.draft)
          : this.update(),
      ),
    );
  }

  adopt(view: vscode.WebviewView): void {
    this.view = view;
    this.page = undefined;
    view.onDidDispose(() => (this.view = undefined));
    loadPage(view.webview, this.extensionUri, 'chat', (message) => this.receive(message));
  }

  async reveal(): Promise<void> {
    await vscode.commands.executeCommand('contextInspector.chat.focus');
  }

  async attach(attachments: readonly Attachable[]): Promise<void> {
    const { session } = this.neighbours.chats;
    session.composer.setDraft(withAttachments(session.composer.draft, attachments));
    await this.reveal();
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private post(message: HostMessage): void {
    if (this.view) postTo(this.view.webview, message);
  }

  private postText(): void {
    const { text } = this.neighbours.chats.session.composer.draft;
    if (!this.page || text === this.page.text) return;
    this.post({ type: 'setText', before: this.page.text, text, revision: ++this.revision });
    this.page.text = text;
  }

  /** Whether the page knew of all our changes to the text when it had this revision. */
  private isLatest(revision: number): boolean {
    // A change that still waits for the next update counts too.
    this.postText();
    return revision === this.revision;
  }

  private postState(): void {
    if (!this.view || !this.page) return;
    const { session } = this.neighbours.chats;
    const { chat } = session;
    const { phase } = session.runner;
    if (this.drawn.file !== chat.file) this.drawn = { file: chat.file, turns: turnsAtOnce };
    const view = chatView(session, this.neighbours.editors.active, this.drawn.turns);
    // The text goes first, as the view brings the box that the user can type in.
    this.postText();
    this.page.postView(view);
    if (phase.kind === 'replying') {
      this.post({
        type: 'progress',
        outputs: phase.progress.outputs.map(shownOutput),
        retrying: phase.progress.retrying,
      });
    }
    this.view.description = chat.saved ? chat.title : undefined;
    // A webview's badge is not cleared by `undefined`. A zero is not drawn.
    const waits = view.decision?.held === true || view.question !== undefined;
    this.view.badge = { value: Number(waits), tooltip: waits ? 'The chat is waiting for you' : '' };
  }

  private async receive(message: WebviewMessage): Promise<unknown> {
    const { chats, editors, inspector, act } = this.neighbours;
    const { session } = chats;
    const { draft } = session.composer;
    switch (message.type) {
      case 'ready':
        this.page = this.view && { postView: viewPoster(this.view.webview) };
        return this.update();
      case 'action':
        return act(message.action);
      case 'send':
        return session.runner.send(message.approval, message);
      case 'typed':
        // The page sends typing again that has crossed a change of ours, on top of that change.
        if (!this.page || !this.isLatest(message.revision)) return undefined;
        this.page.text = message.text;
        return session.composer.setDraft({ ...draft, text: message.text });
      case 'submit':
        // The user has not seen the text that would go.
        if (!this.isLatest(message.revision)) return undefined;
        return session.runner.phase.kind === 'held' ? session.runner.addNote(draft) : session.runner.submit();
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
        return attachment && session.composer.setDraft(withAttachments(session.composer.draft, [attachment]));
      }
      case 'pasteImage':
        return session.composer.setDraft(withAttachments(draft, [pastedImage(message.base64)]));
      case 'detach': {
        const attachments = draft.attachments.filter((each) => each.id !== message.chip);
        return session.composer.setDraft({ ...draft, attachments });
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
        return session.composer.rewrite(message.question);
      case 'reveal':
        return inspector.reveal(message);
      case 'openSource': {
        const source = session.live?.prompt.find(({ key }) => key === message.part)?.source;
        return source && showLine(source.file, source.lines?.[0]);
      }
      case 'openReference':
        return openReference(message.reference);
      case 'code':
        return message.use === 'copy' ? vscode.env.clipboard.writeText(message.text) : editors.insert(message.text);
      default:
        return undefined;
    }
  }
}

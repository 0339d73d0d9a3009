import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { Chat } from '../../rounds/chat';
import { importedTitle } from '../../rounds/copies';
import { listChats, newChatFile, type SavedChat } from '../../rounds/log/chat-list';
import { titleOf } from '../../rounds/log/entries';
import type { OpenChat } from '../../rounds/open-chat';
import { isForeign } from '../../rounds/transcript';
import { RecordedChat } from '../../sources/recorded-chat';
import { exportKinds, exportText } from '../../views/export/kinds';
import { damageNotices } from '../../views/inspector/damage';
import { InputError } from '../../workspace/errors';
import type { CapturedTab } from '../capture/captured-tab';
import type { Capturing } from '../capture/capturing';
import type { Chats } from '../chat/chats';
import { withoutIcons, withoutLinks } from '../report-errors';
import type { CollectorExport } from './collector-export';
import { chatsFrom } from './request-file';

const toCollector = [
  {
    label: 'OpenTelemetry spans',
    description: 'to a collector: bills, layers and findings, with no text',
    withContent: false,
  },
  { label: 'OpenTelemetry spans with text', description: 'the same, with the messages, masked', withContent: true },
];

/** Takes any chat out of the editor, and into it. */
export class Sharing {
  /** Where the copy of a chat that was read from a file is kept. */
  private readonly copies = new WeakMap<RecordedChat, string>();

  constructor(
    private readonly chats: Chats,
    private readonly capturing: Capturing,
    private readonly captured: Pick<CapturedTab, 'chatIn'>,
    private readonly extensionUri: vscode.Uri,
    private readonly collectorExport: CollectorExport,
  ) {}

  /** Ours and then the captured ones, each with the newest first. */
  async savedChats(): Promise<SavedChat[]> {
    return [...(await listChats(this.chats.directory)), ...(await listChats(this.capturing.directory, 200))];
  }

  async export(open: OpenChat): Promise<void> {
    const { environment } = this.capturing;
    if (!open.chat.transcript.allRounds.length) throw new InputError('This chat has sent no round yet.');
    const placeHolder = withoutIcons(open.chat.title);
    const picked = await vscode.window.showQuickPick([...exportKinds, ...toCollector], {
      title: 'Export Chat',
      placeHolder,
    });
    if (!picked) return;
    if ('withContent' in picked) return this.collectorExport.run(open, picked.withContent);
    // In the workspace, a search or a tool would put text that was never sent into a prompt.
    const folder = picked.hasUnsentText ? undefined : environment.sources().folders[0]?.path;
    const defaultUri = vscode.Uri.file(path.join(folder ?? homedir(), picked.name));
    const target = await vscode.window.showSaveDialog({ title: 'Export Chat', defaultUri });
    if (!target) return;
    const assets = path.join(this.extensionUri.fsPath, 'dist', 'webview');
    await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: 'Exporting the chat' },
      async () => {
        const text = await exportText(picked, open, environment, assets);
        await vscode.workspace.fs.writeFile(target, Buffer.from(text));
      },
    );
    void vscode.window.showInformationMessage(withoutLinks(`The chat is exported to ${target.fsPath}.`));
    warnOfDamage(open.chat, 'exported');
  }

  /** Opens a copy of a chat file, or of a file of requests. A chat of our own kind can then be continued. */
  async import(clicked: unknown): Promise<void> {
    const { environment, directory } = this.capturing;
    const [file] =
      clicked instanceof vscode.Uri
        ? [clicked]
        : ((await vscode.window.showOpenDialog({ title: 'Import Chat' })) ?? []);
    if (!file) return;
    const { chats } = await chatsFrom({ name: path.basename(file.fsPath), file: file.fsPath }, environment);
    const [first] = chats;
    if (!first) return;
    if (isForeign(first.chat.transcript)) {
      const copies = [];
      for (const { chat } of chats) {
        const entries = await new RecordedChat(chat, environment).entriesToSave();
        // The title that is saved has its secrets masked.
        const title = importedTitle(titleOf(entries));
        copies.push(await Chat.create(newChatFile(directory), [...entries, title]));
      }
      await vscode.commands.executeCommand('contextInspector.showCaptured', copies[0]?.file);
    } else {
      await this.chats.own.import(first.chat);
      await vscode.commands.executeCommand('contextInspector.openChat');
    }
    warnOfDamage(first.chat, 'imported');
  }

  /** Keeps a note on a chat that was read from a file, with a copy of that chat under All Chats. Secrets are masked. */
  async keepNote(recorded: RecordedChat, round: string, text: string): Promise<void> {
    const earlier = this.copies.get(recorded);
    if (earlier && existsSync(earlier)) return (await this.captured.chatIn(earlier)).annotate(round, text);
    const copy = await Chat.create(newChatFile(this.capturing.directory), await recorded.entriesToSave());
    this.copies.set(recorded, copy.file);
    this.capturing.tidy();
    const message = `Your note is kept with a copy of “${recorded.title}” under All Chats. The file is not changed.`;
    void vscode.window.showInformationMessage(withoutLinks(message));
  }
}

function warnOfDamage(chat: Chat, outcome: 'imported' | 'exported'): void {
  for (const { message } of damageNotices(chat, outcome)) void vscode.window.showWarningMessage(message);
}

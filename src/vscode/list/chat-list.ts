/** The sidebar's one list of chats: ours, captured ones, those in agents' logs and traces, and experiments. */
import path from 'node:path';
import * as vscode from 'vscode';
import type { ListedChat } from '../../reports/service';
import { excerpt } from '../../request/part';
import { listChats } from '../../rounds/log/chat-list';
import { keyOfLog, type Log } from '../../sources/logs/log';
import { isSamePath } from '../../workspace/workspace';
import type { Capturing } from '../capture/capturing';
import { onDidChangeLogPlaces } from '../logs/log-places';
import { repeatedly } from '../logs/repeatedly';
import { readLogSettings } from '../settings/settings';
import { throttled } from '../throttled';
import { figuresInWords, whenInWords } from './chat-words';
import { KnownChats, logsOf, type ChatSources } from './known-chats';
import type { ChatRow, ListRow, ListView } from './list-row';

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

/** A longer title would push the figures out of a sidebar of the usual width. The tooltip has all of it. */
const titleCharacters = 24;

interface Neighbours extends ChatSources {
  readonly capturing: Capturing;
  readonly experimentsFolder: string;
  readonly onDidChangeOwnChats: vscode.Event<void>;
  readonly onDidChangePrices: vscode.Event<void>;
}

export class ChatList {
  readonly known: KnownChats;
  readonly redraw = throttled(300, () => this.listView.changed.fire());
  private filter = '';
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly listView: ListView,
    private readonly neighbours: Neighbours,
  ) {
    const { capturing, openChats, onDidChangeOwnChats, onDidChangePrices } = neighbours;
    this.known = new KnownChats(neighbours, this.redraw);
    const findAgain = () => {
      this.known.forgetLogs();
      this.redraw();
    };
    // Our own chat changes at every key that is typed, and its row only when its log does.
    let lastOutline = '';
    const followOwnChat = () => {
      const outline = openChats()
        .map(({ chat }) => `${chat.file} ${chat.written.length}`)
        .join();
      if (outline !== lastOutline) this.redraw();
      lastOutline = outline;
    };
    this.listeners = vscode.Disposable.from(
      capturing.onDidChange(this.redraw),
      capturing.onDidChangeTraces(this.redraw),
      onDidChangeOwnChats(throttled(500, followOwnChat)),
      onDidChangePrices(() => {
        this.known.forgetFigures();
        this.redraw();
      }),
      onDidChangeLogPlaces(findAgain),
      vscode.workspace.onDidChangeWorkspaceFolders(findAgain),
      repeatedly(5000, async () => {
        if (listView.view.visible && (await this.known.lookAgain())) this.redraw();
      }),
    );
  }

  /** With no rows, the editor shows the view's welcome. */
  async rows(): Promise<ListRow[]> {
    const { consent, folders } = readLogSettings();
    const { here, elsewhere, lookedIn, problems } = await this.known.list();
    const chats = [...this.unsavedRows(), ...(await this.chatRows(here)), ...(await this.experimentRows())];
    const others = this.filter ? await this.matching(elsewhere, true) : elsewhere;
    if (others.length) {
      const state = here.length && !this.filter ? Collapsed : Expanded;
      chats.push(folderRow('Other workspaces', 'folder-library', () => this.chatRows(others, true), state));
    }
    const linesRow = (label: string, icon: string, lines: readonly string[]) =>
      folderRow(label, icon, () => Promise.resolve(lines.map((line) => ({ label: line }))));
    const foundNoLogs =
      (consent === 'on' || folders.length > 0) && !elsewhere.length && here.every(({ log }) => this.isStored(log));
    return [
      ...chats,
      ...(this.filter && !chats.length ? [{ label: 'No chat matches the filter.' }] : []),
      ...(consent === 'ask' && (chats.length || folders.length) ? [offerRow] : []),
      ...(foundNoLogs ? [linesRow('No logs were found in these places', 'search', lookedIn)] : []),
      ...(problems.length ? [linesRow('Some places could not be read', 'warning', problems)] : []),
    ];
  }

  /** The list follows as the user types. Escape puts back the filter that was there. */
  askForFilter(): void {
    const before = this.filter;
    const box = vscode.window.createInputBox();
    Object.assign(box, { title: 'Filter Chats', prompt: 'Words of a title, an agent or a folder.', value: before });
    let isAccepted = false;
    box.onDidChangeValue((text) => this.setFilter(text));
    box.onDidAccept(() => {
      isAccepted = true;
      box.hide();
    });
    box.onDidHide(() => {
      if (!isAccepted) this.setFilter(before);
      box.dispose();
    });
    box.ignoreFocusOut = true;
    box.show();
  }

  setFilter(text: string): void {
    this.filter = text.trim();
    this.listView.view.message = this.filter ? `Only chats that match “${this.filter}”` : undefined;
    void vscode.commands.executeCommand('setContext', 'contextInspector.listIsFiltered', this.filter !== '');
    this.listView.changed.fire();
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private matches(...texts: readonly (string | undefined)[]): boolean {
    const all = texts.join(' ').toLowerCase();
    return this.filter
      .toLowerCase()
      .split(/\s+/)
      .every((word) => all.includes(word));
  }

  private isStored({ file }: Log): boolean {
    return this.neighbours.ownFolders.some((folder) => isSamePath(path.dirname(file), folder));
  }

  /** A captured chat has no log until its first request is sent. One that waits for the user is never filtered out. */
  private unsavedRows(): ChatRow[] {
    return this.neighbours.capturing.capture.waiting
      .map(({ offered }) => offered.chat)
      .filter((each, index, all) => !each.chat.saved && all.indexOf(each) === index)
      .map(({ title, chat: { file }, end }) => ({
        file,
        title,
        program: end.conversation.client.name,
        id: file,
        label: title,
        description: 'held',
        contextValue: 'captured',
        iconPath: new vscode.ThemeIcon('debug-pause'),
        command: { title: 'Inspect', command: 'contextInspector.showCaptured', arguments: [file] },
      }));
  }

  private async experimentRows(): Promise<ListRow[]> {
    const rows = (await listChats(this.neighbours.experimentsFolder))
      .filter(({ title }) => this.matches(title))
      .map(({ file, title, changed }): ListRow => ({
        id: file,
        label: title,
        description: whenInWords(changed.getTime(), vscode.env.language),
        command: { title: 'Open', command: 'contextInspector.openExperiment', arguments: [file] },
      }));
    return rows.length ? [folderRow('Experiments', 'beaker', () => Promise.resolve(rows))] : [];
  }

  /** It also reads the titles that the rows need. */
  private async matching(chats: readonly ListedChat[], byFolderToo: boolean): Promise<ListedChat[]> {
    await this.known.readTitles(this.filter ? logsOf(chats) : chats.map(({ log }) => log));
    const isWanted = (log: Log) => this.matches(this.known.titleOf(log), log.agent, byFolderToo ? log.workspace : '');
    return chats.filter((chat) => logsOf([chat]).some(isWanted));
  }

  private async chatRows(chats: readonly ListedChat[], namesFolder = false): Promise<ListRow[]> {
    return (await this.matching(chats, namesFolder)).map((chat) => this.chatRow(chat, namesFolder));
  }

  private chatRow({ log, subAgents }: ListedChat, namesFolder: boolean): ChatRow {
    const { capture, directory, received } = this.neighbours.capturing;
    const family = [log, ...subAgents];
    const isIn = (folder: string) => isSamePath(path.dirname(log.file), folder);
    const isHeld = capture.waiting.some(({ offered }) => family.some(({ file }) => file === offered.chat.chat.file));
    const title = this.known.titleOf(log);
    const description = [
      isHeld && 'held',
      ...figuresInWords(family.map((each) => this.known.figuresOf(each))),
      log.agent,
      namesFolder && log.workspace && path.win32.basename(log.workspace),
      whenInWords(log.changedAt, vscode.env.language),
    ]
      .filter(Boolean)
      .join(' · ');
    // The filter may have found only a sub-agent, which must then be in view.
    const isOpen = this.filter !== '' && subAgents.length > 0;
    const ownIcon = isIn(directory) ? 'radio-tower' : 'comment-discussion';
    const icon = log.parent ? 'type-hierarchy-sub' : log.isOurs ? ownIcon : log.isRecording ? 'pulse' : 'history';
    return {
      file: log.file,
      title,
      program: log.agent,
      id: isOpen ? `${keyOfLog(log)} open` : keyOfLog(log),
      label: excerpt(title, titleCharacters),
      description,
      tooltip: `${title}\n${description}\n${log.file}`,
      accessibilityInformation: { label: `${title}, ${description}` },
      contextValue: isIn(directory) ? 'captured' : isIn(received.directory) && !log.parent ? 'received' : undefined,
      iconPath: new vscode.ThemeIcon(isHeld ? 'debug-pause' : icon),
      command: { title: 'Inspect', command: 'contextInspector.showLog', arguments: [log] },
      collapsibleState: isOpen ? Expanded : subAgents.length ? Collapsed : None,
      children: async () => {
        await this.known.readTitles(subAgents);
        return subAgents.map((each) => this.chatRow({ log: each, subAgents: [] }, false));
      },
    };
  }
}

const folderRow = (label: string, icon: string, children: ListRow['children'], state = Collapsed): ListRow => ({
  // The editor keeps a row open or closed for as long as its id stays.
  id: `${label} ${state}`,
  label,
  iconPath: new vscode.ThemeIcon(icon),
  collapsibleState: state,
  children,
});

const offerRow: ListRow = {
  id: 'offer',
  label: 'List the chats in your agents’ logs…',
  iconPath: new vscode.ThemeIcon('graph'),
  command: { title: 'Cost Report', command: 'contextInspector.costReport' },
};

/** Search Chats: a picker that finds a text as it is typed, in the chat on the screen or in all of them. */
import * as vscode from 'vscode';
import type { OpenChat } from '../../rounds/open-chat';
import { knownSecrets } from '../../rounds/withhold';
import { counted } from '../../shared/numbers';
import type { Log } from '../../sources/logs/log';
import { LoggedChat } from '../../sources/logs/logged-chat';
import { searchChat, type Hit, type Search } from '../../sources/search';
import type { Focus, InspectorPanel } from '../inspector/inspector-panel';
import { reportingErrors, withoutIcons } from '../report-errors';
import { throttled } from '../throttled';
import { logsOf, type ChatSources, type KnownChats } from './known-chats';

const mostHits = 200;
const leastCharacters = 2;

interface Neighbours extends Pick<ChatSources, 'logs' | 'environment'> {
  readonly known: KnownChats;
  readonly showLog: (log: Log, focus: Focus) => unknown;
}

/** One chat to look in. */
interface Searchable {
  readonly title?: string;
  search(search: Search): Promise<Hit[]>;
  show(focus: Focus): unknown;
}

interface Item extends vscode.QuickPickItem {
  readonly run: () => unknown;
}

/** With an inspector, the search starts in its chat. */
export function searchChats(neighbours: Neighbours, inspector: InspectorPanel | undefined): void {
  const open = inspector?.drawn?.open;
  const onScreen = open && searchableOnScreen(neighbours, inspector, open);
  const picker = vscode.window.createQuickPick<Item>();
  let searchesAll = !onScreen;
  let isClosed = false;

  async function search(): Promise<void> {
    const text = picker.value;
    const scope = searchesAll;
    const isOutdated = () => isClosed || picker.value !== text || searchesAll !== scope;
    const hits: Item[] = [];
    const draw = (state?: string) => {
      const name = searchesAll ? 'Search All Chats' : 'Search This Chat';
      const active = picker.activeItems;
      picker.title = state ? `${name}: ${state}` : name;
      picker.items = [...hits, ...(onScreen ? [scopeItem()] : [])];
      // More hits must not move the user's choice.
      if (active.some((item) => hits.includes(item))) picker.activeItems = active;
    };
    if (isClosed) return;
    draw();
    picker.busy = text.length >= leastCharacters;
    if (!picker.busy) return;
    const secrets = await knownSecrets(neighbours.environment);
    let unread = 0;
    for (const chat of onScreen && !searchesAll ? [onScreen] : await allSearchable(neighbours)) {
      const found = await chat.search({ text, secrets, most: mostHits - hits.length }).catch(() => void unread++);
      if (isOutdated()) return;
      if (!found?.length) continue;
      hits.push(...found.map((hit) => itemOf(hit, chat, text)));
      draw();
      if (hits.length >= mostHits) break;
    }
    if (isOutdated()) return;
    picker.busy = false;
    const count = hits.length >= mostHits ? `the first ${mostHits} results` : counted(hits.length, 'result');
    draw(unread ? `${count}, and ${counted(unread, 'chat')} could not be read` : count);
  }

  const searchSoon = throttled(200, search);
  const scopeItem = (): Item => ({
    label: searchesAll ? '$(filter) Search only the chat on the screen' : '$(globe) Search all chats',
    alwaysShow: true,
    run() {
      searchesAll = !searchesAll;
      searchSoon();
    },
  });
  // The editor sorts the rows whose labels match what is typed, so the match stands below the label.
  const itemOf = ({ round, number, isInReply, excerpt, context }: Hit, chat: Searchable, text: string): Item => ({
    label: `Round ${number}${isInReply ? '’s reply' : round ? '' : ', not sent'}`,
    description: chat.title && withoutIcons(chat.title),
    detail: withoutIcons(excerpt),
    alwaysShow: true,
    run() {
      picker.hide();
      return chat.show(isInReply ? { round, reply: true } : { round, find: { text, context } });
    },
  });

  picker.matchOnDetail = true;
  picker.placeholder = 'Text in any prompt, tool result or reply';
  picker.onDidChangeValue(searchSoon);
  picker.onDidAccept(() => reportingErrors(() => picker.selectedItems[0]?.run()));
  picker.onDidHide(() => {
    isClosed = true;
    picker.dispose();
  });
  void search();
  picker.show();
}

function searchableOnScreen({ logs }: Neighbours, inspector: InspectorPanel, open: OpenChat): Searchable {
  const { shown } = inspector.drawn ?? {};
  const unsent = shown?.round ? undefined : shown?.request;
  return {
    search: (search) =>
      open instanceof LoggedChat ? logs.searchLog(open.log, search) : searchChat(open.chat, search, unsent),
    show(focus) {
      inspector.panel.reveal();
      inspector.show(focus);
    },
  };
}

/** In the order of the list, so the newest come first. */
async function allSearchable({ known, logs, showLog }: Neighbours): Promise<Searchable[]> {
  const { here, elsewhere } = await known.list();
  const all = logsOf([...here, ...elsewhere]);
  await known.readTitles(all);
  return all.map((log) => ({
    title: `${log.agent}: ${known.titleOf(log)}`,
    search: (search) => logs.searchLog(log, search),
    show: (focus) => showLog(log, focus),
  }));
}

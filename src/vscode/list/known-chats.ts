/** Every chat that this window can open, whatever its source, with its title and its figures. */
import { existsSync } from 'node:fs';
import type { ChatFigures, ChatList, ListedChat, LogService, PricesInUse } from '../../reports/service';
import type { OpenChat } from '../../rounds/open-chat';
import { knownSecrets } from '../../rounds/withhold';
import type { SourceEnvironment } from '../../sources/analyst';
import type { Places } from '../../sources/logs/find';
import { keyOfLog, type Log } from '../../sources/logs/log';
import { spentOn } from '../../views/inspector/spending';
import { logPlaces } from '../logs/log-places';
import { throttled } from '../throttled';

const mostListed = 200;

export interface ChatSources {
  readonly logs: LogService;
  readonly environment: SourceEnvironment;
  readonly cacheFile: string;
  /** Where our own chats, the captured ones and received traces are stored. */
  readonly ownFolders: readonly string[];
  /** The chats that this window is writing. They are not read back from the disk, as they change all the time. A `title` is masked. */
  readonly openChats: () => readonly (OpenChat & { readonly title?: string })[];
  readonly prices: () => PricesInUse;
}

interface Known<Value> {
  readonly version: string;
  readonly value: Value;
}

export class KnownChats {
  /** A home has many logs, so it is looked through only when that is asked for. */
  private agentLogs: Promise<ChatList> | undefined;
  private readonly titles = new Map<string, Known<string>>();
  private readonly figures = new Map<string, Known<ChatFigures | undefined> & { readonly restsUntil: number }>();
  private hasSavedBills = false;
  private readonly unmeasured = new Map<string, Log>();
  private readonly measure = throttled(0, () => this.measureSome());

  constructor(
    private readonly sources: ChatSources,
    private readonly onMeasured: () => void,
  ) {}

  async list(): Promise<ChatList> {
    const logged = (this.agentLogs ??= this.find(logPlaces()));
    logged.catch(() => this.forgetLogs());
    const stored = await this.find({ paths: this.sources.ownFolders.filter(existsSync) });
    const { here, problems, ...rest } = await logged;
    // A folder that the user has added may hold our own storage.
    const storedFiles = new Set(stored.here.map(({ log }) => log.file));
    const others = here.filter(({ log }) => !storedFiles.has(log.file));
    return {
      ...rest,
      here: [...stored.here, ...others].sort((a, b) => b.log.changedAt - a.log.changedAt),
      problems: [...stored.problems, ...problems],
    };
  }

  forgetLogs(): void {
    this.agentLogs = undefined;
  }

  /** After a change of prices. */
  forgetFigures(): void {
    this.figures.clear();
  }

  /** Gives whether a chat in an agent's log has come, gone or grown. */
  async lookAgain(): Promise<boolean> {
    this.measure();
    const shown = this.agentLogs;
    if (!shown) return false;
    const latest = await this.find(logPlaces());
    if (this.agentLogs !== shown || outlineOf(latest) === outlineOf(await shown)) return false;
    this.agentLogs = Promise.resolve(latest);
    return true;
  }

  async readTitles(logs: readonly Log[]): Promise<void> {
    const { logs: service, environment } = this.sources;
    // An agent's first question does not change. A chat of ours can be renamed, and a redaction masks any title.
    const versionOf = (log: Log) => `${log.isOurs ? log.version : ''} ${environment.redacted.size}`;
    const isRead = (log: Log) => this.opened(log)?.title ?? this.titles.get(keyOfLog(log))?.version === versionOf(log);
    const unread = logs.filter((log) => !isRead(log));
    if (!unread.length) return;
    const titles = await service.titlesOf(unread, await knownSecrets(environment));
    unread.forEach((log, index) =>
      this.titles.set(keyOfLog(log), { version: versionOf(log), value: titles[index] ?? '' }),
    );
  }

  /** `readTitles` must have been given the log. A captured chat's title starts with its agent, which is left off. */
  titleOf(log: Log): string {
    const title = this.opened(log)?.title ?? this.titles.get(keyOfLog(log))?.value ?? '';
    const start = [`${log.agent}: `, `${log.agent}, `].find((each) => log.isOurs && title.startsWith(each));
    return title.slice(start?.length);
  }

  /** Gives what is known now, which may be nothing or a little old. `onMeasured` is told when there is more. */
  figuresOf(log: Log): ChatFigures | undefined {
    const transcript = this.opened(log)?.chat.transcript;
    if (transcript) {
      const spent = spentOn(transcript, this.sources.environment.preferences().models);
      return { rounds: transcript.allRounds.length, cost: spent?.cost, isIncomplete: spent?.unpriced ?? false };
    }
    const known = this.figures.get(keyOfLog(log));
    if (known?.version !== log.version) {
      this.unmeasured.set(keyOfLog(log), log);
      this.measure();
    }
    return known?.value;
  }

  private opened({ file }: Log) {
    return this.sources.openChats().find(({ chat }) => chat.file === file);
  }

  /** Measures for a moment, one log at a time so that the worker stays free. Drawing the list calls it again. */
  private async measureSome(): Promise<void> {
    const { logs, environment, cacheFile, prices } = this.sources;
    const began = performance.now();
    const due = [...this.unmeasured].filter(([key]) => (this.figures.get(key)?.restsUntil ?? 0) <= began);
    if (!due.length) return;
    await logs.usePrices(prices());
    for (const [key, log] of due) {
      const start = performance.now();
      // What is wrong with a log is said when it is opened.
      const value = await logs.figuresOf(log, environment.preferences().models, cacheFile).catch(() => undefined);
      const end = performance.now();
      // A log that keeps growing is read whole each time, which must not take more than a twentieth of the time.
      this.figures.set(key, { version: log.version, value, restsUntil: end + 20 * (end - start) });
      this.unmeasured.delete(key);
      if (end - began > 1000) break;
    }
    this.onMeasured();
    if (this.unmeasured.size || this.hasSavedBills) return;
    // The first reading is the long one, and the next window need not repeat it.
    this.hasSavedBills = true;
    await logs.saveBills();
  }

  private find(places: Places): Promise<ChatList> {
    const { logs, environment, cacheFile } = this.sources;
    const folders = environment.sources().folders.map((folder) => folder.path);
    return logs.listChats({ places, folders, cacheFile }, mostListed);
  }
}

export const logsOf = (chats: readonly ListedChat[]): Log[] =>
  chats.flatMap(({ log, subAgents }) => [log, ...subAgents]);

const outlineOf = ({ here, elsewhere, problems }: ChatList) =>
  JSON.stringify([logsOf([...here, ...elsewhere]).map((log) => [keyOfLog(log), log.version]), problems]);

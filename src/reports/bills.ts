/** The bills of each log, and a cache of them, so that only the logs that have changed are read again. */
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { version as release } from '../../package.json';
import { digestOf } from '../request/request';
import type { KnownFiles } from '../sources/logs/find';
import type { Log, LoggedRound, SkipReason } from '../sources/logs/log';
import { readerOf } from '../sources/logs/readers';
import { countSkipped, type Skipped } from '../sources/logs/skipped';

export type Bill = Pick<LoggedRound, 'id' | 'at' | 'model' | 'url' | 'usage'>;

export interface LogBills {
  readonly bills: readonly Bill[];
  readonly skipped: Skipped;
}

/** What is kept of a file: names, times and counts, and none of its text. */
interface KnownFile {
  readonly stamp: string;
  readonly logs: readonly Log[];
  /** Each chat's `KnownBills` as JSON, by its id, or an empty text if it is unread. They are parsed when asked for. */
  readonly read: Map<string, string>;
}

/** `version` is that of the chat that they were read from. */
type KnownBills = LogBills & Pick<Log, 'version'>;

type ListedFile = readonly [file: string, stamp: string, logs: readonly Log[]];

/** Raise it when a reader changes what it gives. */
const cacheFormat = `${release} 3`;

export class BillCache implements KnownFiles {
  private readonly files: Map<string, KnownFile>;
  private isChanged = false;

  /** Without a file, nothing outlasts it. A file that cannot be read is an empty cache. */
  constructor(private readonly cacheFile?: string) {
    this.files = new Map(cacheFile ? storedIn(cacheFile) : []);
  }

  logsIn(file: string, stamp: string): readonly Log[] | undefined {
    const known = this.files.get(file);
    return known?.stamp === stamp ? known.logs : undefined;
  }

  remember(file: string, stamp: string, logs: readonly Log[]): void {
    // One chat of a database changes, and the others stay.
    const earlier = this.files.get(file)?.read;
    this.files.set(file, { stamp, logs, read: new Map(logs.map(({ id }) => [id, earlier?.get(id) ?? ''])) });
    this.isChanged = true;
  }

  async billsOf(log: Log): Promise<LogBills> {
    const read = this.files.get(log.file)?.read;
    const json = read?.get(log.id);
    const known = json ? (JSON.parse(json) as KnownBills) : undefined;
    if (known?.version === log.version) return known;
    const bills: Bill[] = [];
    const skipped: Skipped = {};
    const onSkipped = (reason: SkipReason) => countSkipped(skipped, reason);
    for await (const { id, at, model, url, usage } of readerOf(log).roundsOf(log, { withText: false, onSkipped }))
      bills.push({ id, at, model, url, usage });
    read?.set(log.id, JSON.stringify({ version: log.version, bills, skipped } satisfies KnownBills));
    this.isChanged = true;
    return { bills, skipped };
  }

  /** Two programs may save at once. Each writes a whole file, and the later one stays. */
  save(): void {
    if (!this.cacheFile || !this.isChanged) return;
    const draft = `${this.cacheFile}.${randomUUID()}`;
    try {
      const text = asText([...this.files].filter(([file]) => existsSync(file)));
      mkdirSync(path.dirname(draft), { recursive: true });
      writeFileSync(draft, text, { mode: 0o600 });
      renameSync(draft, this.cacheFile);
      this.isChanged = false;
    } catch {
      // The report is right without a cache, and only slower next time.
      if (existsSync(draft)) rmSync(draft);
    }
  }
}

/**
 * A cache file's first line has its format and the digest of the rest, which is many times faster to check than each
 * field. The second lists the files with their chats. Each chat then has a line for its bills, empty if it is unread.
 */
function asText(files: readonly (readonly [string, KnownFile])[]): string {
  const list = JSON.stringify(files.map(([file, { stamp, logs }]): ListedFile => [file, stamp, logs]));
  const bills = files.flatMap(([, { logs, read }]) => logs.map(({ id }) => read.get(id) ?? ''));
  const rest = [list, ...bills].join('\n');
  return `${cacheFormat} ${digestOf(rest)}\n${rest}`;
}

function storedIn(cacheFile: string): [string, KnownFile][] {
  try {
    const bytes = readFileSync(cacheFile);
    const headingEnd = bytes.indexOf('\n');
    const rest = bytes.subarray(headingEnd + 1);
    if (bytes.toString('utf8', 0, headingEnd) !== `${cacheFormat} ${digestOf(rest)}`) return [];
    const [list = '', ...bills] = rest.toString().split('\n');
    let next = 0;
    return (JSON.parse(list) as ListedFile[]).map(([file, stamp, logs]) => {
      const read = new Map(logs.map(({ id }) => [id, bills[next++] ?? '']));
      return [file, { stamp, logs, read }];
    });
  } catch {
    return [];
  }
}

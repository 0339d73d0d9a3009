/**
 * The file that `capture --out` writes, in which the rounds of all chats follow each other. Each chat knows only its own
 * entries, so a request costs the same time and memory however many have come before it.
 */
import { Chat } from '../rounds/chat';
import { isStep, type Entry } from '../rounds/log/entries';
import { LogFile } from '../rounds/log/log-file';
import { RequestStore } from '../rounds/log/request-store';
import { Queue } from '../shared/queue';

/** After this much new text, new chats get a new store. The old one is forgotten with the last chat that uses it. */
const storeCharacters = 16_000_000;

export class SharedLog {
  private readonly log: LogFile;
  private readonly writes = new Queue();
  private lastStep: string | null = null;
  /** Chats share it, so that what they have in common, such as tools, is written once. */
  private store = new RequestStore();

  constructor(private readonly file: string) {
    this.log = new LogFile(file);
  }

  get exists(): boolean {
    return this.log.exists;
  }

  newChat(): Chat {
    if (this.store.characters > storeCharacters) this.store = new RequestStore();
    return new Chat(this.file, this, this.store);
  }

  append(entries: readonly Entry[]): Promise<void> {
    return this.writes.add(async () => {
      let parent = this.lastStep;
      const linked = entries.map((entry) => {
        if (!isStep(entry)) return entry;
        const step = { ...entry, parent };
        parent = entry.id;
        return step;
      });
      await this.log.append(linked);
      this.lastStep = parent;
    });
  }

  /** No chat takes in the entries of the others. */
  readNew(): Promise<Entry[]> {
    return Promise.resolve([]);
  }
}

import type { AnyRequest, Request } from '../request/request';
import { headOf, isStep, newId, titleOf, type Entry, type EntryOf } from './log/entries';
import { LogFile } from './log/log-file';
import { RequestStore } from './log/request-store';
import { transcriptOf, type Transcript } from './transcript';

/**
 * A chat's entries, and which of them are on the disk. An entry counts from the moment it is added. A held one stays
 * in memory until a request is approved, so that the user can take a secret out before it is ever written.
 */
export class Chat {
  private entries: Entry[] = [];
  private readonly held = new Set<string>();
  private readonly substitutes = new Map<string, Entry>();
  private head: string | null = null;
  private readonly requests = new RequestStore();
  private writing: Promise<unknown> = Promise.resolve();
  private folded: Transcript | undefined;
  damagedLines: readonly number[] = [];

  /** Nothing is created until the first request is approved. */
  constructor(
    readonly file: string,
    private readonly log: Pick<LogFile, 'exists' | 'append'> = new LogFile(file),
  ) {}

  static async open(file: string): Promise<Chat> {
    const log = new LogFile(file);
    const chat = new Chat(file, log);
    const { entries, damagedLines } = await log.read();
    [chat.entries, chat.damagedLines] = [entries, damagedLines];
    for (const entry of entries) if ('digest' in entry) chat.requests.add(entry);
    chat.dropHeldSteps();
    return chat;
  }

  /** A new log that starts with these entries. */
  static async create(file: string, entries: readonly Entry[]): Promise<Chat> {
    await new LogFile(file).append(entries);
    return Chat.open(file);
  }

  /** All that is on the disk. */
  get written(): Entry[] {
    return this.asStored(this.entries.filter(({ id }) => !this.held.has(id)));
  }

  get saved(): boolean {
    return this.log.exists;
  }

  get title(): string {
    return titleOf(this.entries);
  }

  get transcript(): Transcript {
    return (this.folded ??= transcriptOf(this.entries, this.head));
  }

  /** The transcript as it would be with these entries added. */
  preview(entries: readonly Entry[]): Transcript {
    const linked = entries.map((entry) => this.linked(entry));
    return transcriptOf([...this.entries, ...linked], linked.findLast(isStep)?.id ?? this.head);
  }

  isHeld(id: string): boolean {
    return this.held.has(id);
  }

  isWritten(id: string): boolean {
    return !this.held.has(id) && this.entries.some((entry) => entry.id === id);
  }

  get heldEntries(): Entry[] {
    return this.entries.filter(({ id }) => this.held.has(id));
  }

  amendHeld(amend: (entry: Entry) => Entry): void {
    this.entries = this.entries.map((entry) => (this.held.has(entry.id) ? amend(entry) : entry));
    this.folded = undefined;
  }

  hold(entry: Entry): void {
    this.held.add(entry.id);
    this.push(this.linked(entry));
  }

  /** Writes one held entry. If the write fails, or the chat has no file yet, it stays held. */
  async release(id: string): Promise<void> {
    if (this.saved) await this.write((entry) => entry.id === id);
  }

  /** `stored` is written in its place. */
  record(entry: Entry, stored = entry): Promise<void> {
    if (stored !== entry) this.substitutes.set(entry.id, this.linked(stored));
    this.hold(entry);
    return this.release(entry.id);
  }

  /** Writes all that is held, and then the approved request. If that fails, the request is not part of the chat. */
  async recordRequest(
    request: Request,
    facts: Pick<EntryOf<'request'>, 'model' | 'window' | 'binding' | 'byHand' | 'captured'>,
  ): Promise<string> {
    const id = newId();
    await this.writeRequest({ type: 'request', id, ...facts, ...this.requests.pack(request) }, () => true);
    return id;
  }

  /** What is held stays held: the user has approved the count, and not yet the round. */
  recordCountRequest(request: Request): Promise<void> {
    return this.writeRequest(
      { type: 'countRequest', id: newId(), ...this.requests.pack({ ...request, labels: [] }) },
      () => false,
    );
  }

  /** A request that is no round, such as one for embeddings. What is held stays held here too. */
  async recordSideRequest(purpose: string, request: AnyRequest): Promise<string> {
    const id = newId();
    await this.writeRequest(
      { type: 'sideRequest', id, purpose, ...this.requests.pack({ ...request, labels: [] }) },
      () => false,
    );
    return id;
  }

  requestOf(entry: EntryOf<'request'>): Request {
    return this.requests.rebuild(entry);
  }

  /** Starts a new branch after the given step. The old one stays in the log. */
  rewind(to: string | null): void {
    this.head = to;
    this.folded = undefined;
  }

  /** Forgets the messages that were never approved, and returns to the branch that was written last. */
  dropHeldSteps(): void {
    const neverSent = !this.entries.some(({ type }) => type === 'request');
    const isDraft = (entry: Entry) => isStep(entry) || (entry.type === 'context' && neverSent);
    this.entries = this.entries.filter((entry) => !(isDraft(entry) && this.held.delete(entry.id)));
    this.rewind(headOf(this.entries));
  }

  private async writeRequest(
    unlinked: EntryOf<'request' | 'countRequest' | 'sideRequest'>,
    withHeld: () => boolean,
  ): Promise<void> {
    const entry = this.linked(unlinked);
    await this.write(withHeld, entry);
    this.requests.add(entry);
    this.push(entry);
  }

  private linked<T extends Entry>(entry: T): T {
    return { ...entry, at: new Date().toISOString(), ...(isStep(entry) && { parent: this.head }) };
  }

  private asStored(entries: readonly Entry[]): Entry[] {
    return entries.map((entry) => this.substitutes.get(entry.id) ?? entry);
  }

  private push(entry: Entry): void {
    this.entries.push(entry);
    this.rewind(headOf([entry]) ?? this.head);
  }

  private write(selected: (entry: Entry) => boolean, ...last: Entry[]): Promise<void> {
    const written = this.writing.then(async () => {
      const entries = this.heldEntries.filter(selected);
      await this.log.append([...this.asStored(entries), ...last]);
      for (const { id } of entries) this.held.delete(id);
    });
    this.writing = written.catch(() => undefined);
    return written;
  }
}

import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { setImmediate as yieldToOtherWork, setTimeout as sleep } from 'node:timers/promises';
import { giveWay } from '../../threads/in-turns';
import { reasonOf } from '../../workspace/errors';
import { decodeText, linesOf, plainLines } from '../../workspace/text-file';
import { folderOf, shownPath, slashedRelative, type Folder, type Workspace } from '../../workspace/workspace';
import { looksGenerated } from '../../workspace/exclusion/generated';
import { Listing } from './listing';
import { isProse, passagesOf, textOfRange } from './passages';
import { piecesOf } from './pieces';
import { rank, type Hit, type Searchable } from './rank';
import { readSaved, writeSaved } from './saved';
import { VectorStore, type Batch } from './vector-store';
import type { Vector } from './vectors';
import { indexWords, type WordIndex } from './word-index';
import { hashOf } from './words';

export interface IndexPlace {
  readonly folders: readonly Folder[];
  /** Whether git may be asked. */
  readonly trusted?: boolean;
  /** Where the index is kept. Without one it lives in memory. */
  readonly directory?: string;
  readonly mostFiles?: number;
}

export interface IndexStatus {
  readonly files: number;
  /** Files that are listed and not yet read. */
  readonly waiting: number;
  readonly paused: boolean;
  /** Binary, generated, unreadable or over the size limit. */
  readonly skipped: number;
  readonly cutAt?: string;
  readonly problem?: string;
}

/** A file that is not worth searching has an entry too, with no words, so that it is not read again. */
interface Entry {
  readonly stamp: string;
  readonly words?: WordIndex;
}

const largestBytes = 1024 * 1024;
const saveMilliseconds = 30_000;
const ignoreFiles =
  /(^|[\\/])(\.gitignore|\.context-inspector([\\/]config\.json)?|\.git[\\/](modules[\\/].*)?info[\\/]exclude)$/i;

/** The index of one workspace. It holds ranges, hashes and vectors, and none of the text. */
export class SearchIndex {
  private entries = new Map<string, Entry>();
  private unsaved: Readonly<Record<string, string>> = {};
  private readonly workspace: Workspace;
  private readonly listing: Listing;
  private readonly waiting = new Set<string>();
  private listed: Promise<unknown>;
  private reading: { since: number; done: Promise<void> } | undefined;
  private paused = false;
  private changedSinceSaved = false;
  private savedAt = -Infinity;
  private saveProblem: string | undefined;
  private vectors: VectorStore | undefined;

  constructor(private readonly place: IndexPlace) {
    this.workspace = {
      folders: place.folders,
      trusted: place.trusted ?? false,
      unsavedText: (file) => this.unsaved[file],
    };
    this.listing = new Listing(this.workspace, place.mostFiles);
    this.listed = this.open();
  }

  /** With no files named, any may have changed. `unsaved` has the editor's text of each file with unsaved changes. */
  follow(changed: readonly string[] | undefined, unsaved: Readonly<Record<string, string>>): void {
    const edited = Object.keys({ ...unsaved, ...this.unsaved }).filter((file) => unsaved[file] !== this.unsaved[file]);
    this.unsaved = unsaved;
    if (!changed) this.paused = false;
    this.listed = this.listed.then(async () => {
      const hasNewRules = changed?.some((file) => ignoreFiles.test(file)) || (await this.listing.hasNewExcludes());
      if (!changed || hasNewRules) return this.listAll();
      for (const each of new Set([...changed, ...edited])) this.read(await this.listing.follow(each));
    });
  }

  pause(): void {
    this.paused = true;
  }

  async filesMatching(pattern: RegExp): Promise<string[]> {
    await this.listed;
    return [...this.listing.files].filter((file) => pattern.test(file)).sort();
  }

  /** Waits until the index is whole, or its building has gone on for `patience` milliseconds. */
  async status(patience: number): Promise<IndexStatus> {
    await this.listed;
    const { done, since = 0 } = this.reading ?? {};
    const left = since + patience - performance.now();
    if (done && left > 0) await (left === Infinity ? done : Promise.race([done, sleep(left, 0, { ref: false })]));
    const { files, cutAt, problem = this.saveProblem } = this.listing;
    return {
      files: files.size,
      waiting: this.waiting.size,
      paused: this.paused,
      skipped: [...this.entries.values()].filter(({ words }) => !words).length,
      cutAt: cutAt && shownPath(this.workspace, cutAt),
      problem,
    };
  }

  async search(question: string, top: number, meaning?: { model: string; vector: Vector }): Promise<Hit[]> {
    const vectors = meaning && (await this.vectorsOf(meaning.model));
    const files = [...this.entries].flatMap(([file, { stamp, words }]): Searchable[] =>
      words && !this.waiting.has(file) ? [{ file, words, embedded: vectors?.of(file, stamp) }] : [],
    );
    return rank(files, question, meaning?.vector, top);
  }

  /** The saved files that have text with no vector from this model. */
  async unembedded(model: string): Promise<string[]> {
    await this.status(Infinity);
    const vectors = await this.vectorsOf(model);
    return [...this.entries].flatMap(([file, { stamp, words }]) =>
      words && !(file in this.unsaved) && !vectors.of(file, stamp) ? [file] : [],
    );
  }

  /** The pieces of a file that lack a vector, beside its text. */
  async batchOf(model: string, file: string): Promise<{ batch: Batch; text: string } | undefined> {
    const { stamp, words } = this.entries.get(file) ?? {};
    const text = this.textOf(file);
    if (!words || stamp === undefined || stamp !== this.stampOf(file)) return undefined;
    const lines = linesOf(text);
    const pieces = words.ranges.map((range) => piecesOf(this.relative(file), textOfRange(lines, range)));
    return { batch: (await this.vectorsOf(model)).batchOf(file, stamp, pieces), text };
  }

  async store(model: string, batch: Batch, vectors: readonly Vector[]): Promise<void> {
    (await this.vectorsOf(model)).store(batch, vectors);
    if (performance.now() - this.savedAt > saveMilliseconds) await this.save();
  }

  /** An index that cannot be saved still works, and is built again next time. */
  async save(): Promise<void> {
    const { directory } = this.place;
    const { changedSinceSaved, entries } = this;
    this.changedSinceSaved = false;
    this.savedAt = performance.now();
    try {
      if (directory && changedSinceSaved) await writeSaved(path.join(directory, 'words'), entries);
      await this.vectors?.save((file) => this.listing.problem !== undefined || this.listing.files.has(file));
      this.saveProblem = undefined;
    } catch (error) {
      this.saveProblem = `it cannot be saved, as ${reasonOf(error)}`;
    }
  }

  private async open(): Promise<void> {
    const { directory } = this.place;
    if (directory) this.entries = await readSaved(path.join(directory, 'words'));
    await this.listAll();
  }

  private async listAll(): Promise<void> {
    await this.listing.listAll();
    for (const file of this.entries.keys()) if (!this.listing.files.has(file)) this.entries.delete(file);
    this.read(this.listing.files);
  }

  private read(files: Iterable<string>): void {
    for (const file of files) {
      if (!this.listing.files.has(file)) this.entries.delete(file);
      else if (this.entries.get(file)?.stamp !== this.stampOf(file)) this.waiting.add(file);
    }
    if (this.waiting.size) this.reading ??= { since: performance.now(), done: this.readWaiting() };
  }

  private async readWaiting(): Promise<void> {
    await yieldToOtherWork();
    for (const file of this.waiting) {
      if (this.paused) break;
      this.waiting.delete(file);
      if (this.listing.files.has(file))
        this.entries.set(file, { stamp: this.stampOf(file), words: this.wordsOf(file) });
      this.changedSinceSaved = true;
      // Reading blocks the thread, which is quicker, so searches are let in between files.
      await giveWay();
    }
    this.reading = undefined;
    if (performance.now() - this.savedAt > saveMilliseconds) await this.save();
  }

  private textOf(file: string): string {
    try {
      const stats = statSync(file);
      return stats.isFile() && stats.size <= largestBytes
        ? plainLines(this.unsaved[file] ?? decodeText(readFileSync(file)))
        : '';
    } catch {
      return '';
    }
  }

  private wordsOf(file: string): WordIndex | undefined {
    const text = this.textOf(file);
    const lines = linesOf(text);
    if (!text.trim() || looksGenerated(text, lines.length, isProse(file))) return undefined;
    return indexWords(this.relative(file), lines, passagesOf(file, lines));
  }

  private stampOf(file: string): string {
    const unsaved = this.unsaved[file];
    if (unsaved !== undefined) return `unsaved ${hashOf(unsaved)}`;
    try {
      const { mtimeMs, ctimeMs, size } = statSync(file);
      return `${mtimeMs} ${ctimeMs} ${size}`;
    } catch {
      return 'unreadable';
    }
  }

  private relative(file: string): string {
    return slashedRelative(folderOf(this.place.folders, file)?.path ?? '', file);
  }

  private async vectorsOf(model: string): Promise<VectorStore> {
    if (this.vectors?.model !== model) this.vectors = new VectorStore(model, this.place.directory);
    const { vectors } = this;
    await vectors.loaded;
    return vectors;
  }
}

import { reasonOf } from '../../workspace/errors';
import type { Workspace } from '../../workspace/workspace';
import { rank, type Hit } from './rank';
import type { IndexPlace, IndexStatus } from './search-index';
import type { SearchService, WorkspaceChanges } from './search-service';
import type { Vector } from './vectors';
import { indexWords } from './word-index';
import { queryTerms } from './words';

export type Meaning =
  | { readonly kind: 'local'; readonly folder: string }
  | { readonly kind: 'endpoint'; readonly baseUrl: string; readonly model: string };

/** Gives a vector for each text, or nothing if the user declines. */
export type Embed = (texts: readonly string[]) => Promise<readonly Vector[] | undefined>;

/** For an indexing run that sends text away. */
export interface Remote {
  readonly embed: Embed;
  /** Whether a file with this text must not be sent. */
  readonly keepsBack: (text: string) => Promise<boolean>;
}

export interface Surroundings extends Omit<IndexPlace, 'folders' | 'trusted'> {
  readonly workspace: () => Workspace;
  readonly meaning: () => Meaning | undefined;
  /** How long after indexing began a search still waits for it, in milliseconds. */
  readonly patience: number;
}

const modelOf = (meaning: Meaning) => JSON.stringify(meaning);
/** Endpoints limit a request's inputs. Notes beyond this many are embedded with later questions. */
const mostAtOnce = 500;
const longestEmbedded = 2000;
const mostRemembered = 5000;
const mostChanges = 2000;

/** Search as its users see it. An endpoint is reached only through an `Embed` that the caller passes in. */
export class Retriever {
  /** As of the last search. */
  lastStatus: IndexStatus | undefined;
  /** Why the last search went by words alone. */
  meaningProblem: string | undefined;
  private changed: Set<string> | undefined = new Set();
  private readonly edited = new Set<string>();
  private readonly remembered = new Map<string, Vector>();

  constructor(
    private readonly searchService: SearchService,
    private readonly surroundings: Surroundings,
  ) {}

  get meaning(): Meaning | undefined {
    return this.surroundings.meaning();
  }

  /** With no files named, any may have changed, and indexing that was cancelled goes on. */
  follow(files?: readonly string[]): void {
    const workspace = this.surroundings.workspace();
    for (const file of files ?? []) {
      this.changed?.add(file);
      if (workspace.unsavedText(file) !== undefined) this.edited.add(file);
    }
    if (!files || (this.changed?.size ?? 0) > mostChanges) this.changed = undefined;
  }

  filesMatching(pattern: RegExp): Promise<string[]> {
    return this.searchService.filesMatching(this.takeChanges(), pattern);
  }

  async status(patience = this.surroundings.patience): Promise<IndexStatus> {
    return (this.lastStatus = await this.searchService.status(this.takeChanges(), patience));
  }

  pause(): Promise<void> {
    return this.searchService.pause(this.takeChanges());
  }

  async search(question: string, top: number, remote?: Embed): Promise<Hit[]> {
    const { meaning } = this;
    const [[vector]] = await Promise.all([this.vectorsOf([question], remote), this.status()]);
    return this.searchService.search(
      this.takeChanges(),
      question,
      top,
      meaning && vector && { model: modelOf(meaning), vector },
    );
  }

  /** Ranks texts that are in no file, such as notes. A hit's `file` is the index of its text. */
  async rankTexts(question: string, texts: readonly string[], remote?: Embed): Promise<Hit[]> {
    if (!texts.length) return [];
    const [asked, ...vectors] = await this.vectorsOf([question, ...texts], remote);
    const searchables = texts.map((text, index) => {
      const vector = vectors[index];
      return {
        file: String(index),
        words: indexWords('', [text], [[1, 1]]),
        embedded: vector && [{ key: 0, passage: 0, vector }],
      };
    });
    // A short text has few words to match, and costs little.
    const subjects = new Set(queryTerms(question).flatMap(({ word, isSubject }) => (isSubject ? [word] : [])));
    return rank(searchables, question, asked, texts.length).map((hit) => ({
      ...hit,
      fits: hit.fits || hit.matched.filter((word) => subjects.has(word)).length * 4 >= Math.max(1, subjects.size),
    }));
  }

  async unembedded(meaning: Meaning): Promise<string[]> {
    return this.searchService.unembedded(this.takeChanges(), modelOf(meaning));
  }

  /** What has been embedded is kept, however it ends. Gives the files that were kept back, which go by words alone. */
  async embedFiles(
    meaning: Meaning,
    files: readonly string[],
    signal: AbortSignal,
    onFile: () => void,
    remote?: Remote,
  ): Promise<string[]> {
    const embed = this.embedderFor(meaning, remote?.embed);
    const keptBack: string[] = [];
    try {
      for (const file of files) {
        const { batch, text = '' } =
          (await this.searchService.batchOf(this.takeChanges(), modelOf(meaning), file)) ?? {};
        const isKeptBack = await remote?.keepsBack(text);
        if (isKeptBack) keptBack.push(file);
        const texts = batch && !isKeptBack ? batch.texts : [];
        const vectors = [];
        const size = meaning.kind === 'local' ? 8 : 96;
        for (let from = 0; from < texts.length; from += size) {
          const some = signal.aborted ? undefined : await embed?.(texts.slice(from, from + size));
          if (!some) return keptBack;
          vectors.push(...some);
        }
        if (batch) await this.searchService.store(this.takeChanges(), modelOf(meaning), batch, vectors);
        onFile();
      }
      return keptBack;
    } finally {
      await this.searchService.save(this.takeChanges());
    }
  }

  private embedderFor(meaning: Meaning, remote: Embed | undefined): Embed | undefined {
    return meaning.kind === 'local' ? (texts) => this.searchService.embed(meaning.folder, texts) : remote;
  }

  /** The first text is the question. One with no subject, such as "thanks", is close to nothing and is not embedded. */
  private async vectorsOf(whole: readonly string[], remote: Embed | undefined): Promise<(Vector | undefined)[]> {
    const { meaning, remembered } = this;
    if (!meaning) this.meaningProblem = undefined;
    if (!meaning || !queryTerms(whole[0] ?? '').some(({ isSubject }) => isSubject)) return [];
    if (remembered.size > mostRemembered) remembered.clear();
    const texts = whole.map((text) => text.slice(0, longestEmbedded).toWellFormed());
    const keyOf = (text: string) => modelOf(meaning) + text;
    const missing = [...new Set(texts)].filter((text) => !remembered.has(keyOf(text))).slice(0, mostAtOnce);
    try {
      const vectors = missing.length ? await this.embedderFor(meaning, remote)?.(missing) : undefined;
      vectors?.forEach((vector, index) => remembered.set(keyOf(missing[index] ?? ''), vector));
      if (vectors) this.meaningProblem = undefined;
    } catch (error) {
      this.meaningProblem = reasonOf(error);
    }
    return texts.map((text) => remembered.get(keyOf(text)));
  }

  private takeChanges(): WorkspaceChanges {
    const { workspace, directory, mostFiles } = this.surroundings;
    const { folders, trusted, unsavedText } = workspace();
    const unsaved: Record<string, string> = {};
    for (const file of this.edited) {
      const text = unsavedText(file);
      if (text === undefined) this.edited.delete(file);
      else unsaved[file] = text;
    }
    const changed = this.changed && [...this.changed];
    this.changed = new Set();
    return { place: { folders, trusted, directory, mostFiles }, changed, unsaved };
  }
}

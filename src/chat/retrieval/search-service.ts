import { loadMiniLm } from './minilm';
import { SearchIndex, type IndexPlace } from './search-index';
import type { Vector } from './vectors';

/** What has happened to the workspace since the last call. It comes with every call, so that an idle worker can end. */
export interface WorkspaceChanges {
  readonly place: IndexPlace;
  /** Absent when anything may have changed. */
  readonly changed?: readonly string[];
  readonly unsaved: Readonly<Record<string, string>>;
}

type Method = 'filesMatching' | 'status' | 'search' | 'pause' | 'unembedded' | 'batchOf' | 'store' | 'save';

/** The work of retrieval that is too slow for the editor's thread. Arguments and results are plain data. */
export function createSearchService() {
  let open: { key: string; index: SearchIndex } | undefined;
  let model: { folder: string; embed: ReturnType<typeof loadMiniLm> } | undefined;

  function indexFor({ place, changed, unsaved }: WorkspaceChanges): SearchIndex {
    const key = JSON.stringify(place);
    const isNew = open?.key !== key;
    if (!open || isNew) {
      open?.index.pause();
      open = { key, index: new SearchIndex(place) };
    }
    open.index.follow(isNew ? [] : changed, unsaved);
    return open.index;
  }

  const passed =
    <Name extends Method>(name: Name) =>
    async (
      changes: WorkspaceChanges,
      ...args: Parameters<SearchIndex[Name]>
    ): Promise<Awaited<ReturnType<SearchIndex[Name]>>> => {
      const index = indexFor(changes);
      return (await Reflect.apply(index[name], index, args)) as Awaited<ReturnType<SearchIndex[Name]>>;
    };

  return {
    filesMatching: passed('filesMatching'),
    status: passed('status'),
    search: passed('search'),
    pause: passed('pause'),
    unembedded: passed('unembedded'),
    batchOf: passed('batchOf'),
    store: passed('store'),
    save: passed('save'),
    async embed(folder: string, texts: readonly string[]): Promise<Vector[]> {
      if (model?.folder !== folder) model = { folder, embed: loadMiniLm(folder) };
      const embed = await model.embed.catch((error: unknown) => {
        model = undefined;
        throw error;
      });
      const vectors = [];
      for (const text of texts) vectors.push(await embed(text));
      return vectors;
    },
  };
}
export type SearchService = ReturnType<typeof createSearchService>;

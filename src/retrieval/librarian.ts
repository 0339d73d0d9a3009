import { Library, type Place } from './library';
import { loadMiniLm } from './minilm';
import type { Vector } from './vectors';

/** What has happened to the workspace since the last call. It comes with every call, so that an idle worker can end. */
export interface News {
  readonly place: Place;
  /** Absent when anything may have changed. */
  readonly changed?: readonly string[];
  readonly unsaved: Readonly<Record<string, string>>;
}

type Method = 'filesMatching' | 'status' | 'search' | 'pause' | 'unembedded' | 'batchOf' | 'store' | 'save';

/** The work of retrieval that is too slow for the editor's thread. Arguments and results are plain data. */
export function createLibrarian() {
  let open: { key: string; library: Library } | undefined;
  let model: { folder: string; embed: ReturnType<typeof loadMiniLm> } | undefined;

  function libraryFor({ place, changed, unsaved }: News): Library {
    const key = JSON.stringify(place);
    const isNew = open?.key !== key;
    if (!open || isNew) {
      open?.library.pause();
      open = { key, library: new Library(place) };
    }
    open.library.follow(isNew ? [] : changed, unsaved);
    return open.library;
  }

  const passed =
    <Name extends Method>(name: Name) =>
    async (news: News, ...args: Parameters<Library[Name]>): Promise<Awaited<ReturnType<Library[Name]>>> => {
      const library = libraryFor(news);
      return (await Reflect.apply(library[name], library, args)) as Awaited<ReturnType<Library[Name]>>;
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
export type Librarian = ReturnType<typeof createLibrarian>;

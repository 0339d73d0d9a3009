import type { InspectorView, LayerRow, RequestView } from '../screens/inspector';

/** Each round repeats most of the one before, so rows and texts are stored once in `strings` and named by their index. */
export interface PageData {
  readonly strings: readonly string[];
  readonly common: Pick<InspectorView, 'rounds' | 'spent'>;
  readonly rounds: readonly PageRound[];
}

export interface PageRound extends Pick<InspectorView, 'notices'> {
  /** Absent for a round that is damaged. */
  readonly request?: Omit<RequestView, 'layers'>;
  /** A part is its row as JSON, its text, and its image as a data URL. */
  readonly layers: readonly (Omit<LayerRow, 'parts'> & { readonly parts: readonly (readonly number[])[] })[];
  readonly body: readonly number[];
  readonly tools?: number;
  readonly toolText?: number;
}

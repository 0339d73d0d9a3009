import type { ModelSettings } from '../formats/model-settings';
import type { Analyst } from '../inspection/analyst';
import type { Workspace } from '../workspace/workspace';

/** Values that hold for every chat. In the editor they outlast the window. */
export interface KeptValues extends Iterable<string> {
  readonly size: number;
  add(value: string): unknown;
  delete(value: string): unknown;
}

/** What any chat needs from its surroundings. The functions are called afresh, as their answers change. */
export interface ChatEnvironment {
  readonly sources: () => Workspace;
  readonly preferences: () => { readonly models: readonly ModelSettings[] };
  readonly analyst: Analyst;
  /** The secrets that the user has redacted. They are taken out of every request, even where nothing marks them. */
  readonly redacted: KeptValues;
  /** The values that look like secrets, and that the user has allowed for good. */
  readonly allowed?: KeptValues;
}

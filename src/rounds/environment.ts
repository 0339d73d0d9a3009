import type { ModelSettings } from '../formats/model-settings';
import type { Analyst } from '../inspection/analyst';
import type { Workspace } from '../workspace/workspace';

/** What any chat needs from its surroundings. The functions are called afresh, as their answers change. */
export interface ChatEnvironment {
  readonly sources: () => Workspace;
  readonly preferences: () => { readonly models: readonly ModelSettings[] };
  readonly analyst: Analyst;
  /** The secrets that the user has redacted, kept in memory so that they are known where nothing else marks them. */
  readonly redacted: Set<string>;
}

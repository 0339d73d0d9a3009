import type { ModelSettings } from '../formats/model-settings';
import type { CompactionMethod } from '../request/part';
import type { KeyStore } from '../request/sending/credentials';
import type { LocalServer } from '../request/sending/local-server';
import type { AskEditorModel } from '../request/sending/send';
import type { ChatEnvironment } from '../rounds/environment';
import type { ChatHoldSetting } from '../rounds/hold-policy';
import type { Sources } from './prompt/question/documents';
import type { Selection } from './prompt/question/saved-prompts';
import type { Retriever } from './retrieval/retriever';
import type { Servers } from './tools/mcp/servers';
import type { CallTimes } from './tools/rules';
import type { FileEditor } from './tools/tool';
import { loadToolbox, type Toolbox } from './tools/toolbox';

export const toolModes = ['act', 'step', 'readOnly'] as const;
export type ToolMode = (typeof toolModes)[number];

export interface Preferences {
  /** Absent when none is set up, or when `modelProblem` says why the chosen one cannot be used. */
  readonly model?: ModelSettings;
  readonly modelProblem?: string;
  /** All that can be used. */
  readonly models: readonly ModelSettings[];
  readonly hold: ChatHoldSetting;
  readonly roundLimit: number;
  readonly workingLimit?: number;
  readonly autoCompact?: CompactionMethod;
  readonly toolMode: ToolMode;
  /** Scopes of permissions that need no question. */
  readonly alwaysAllow: readonly string[];
}

/** What our own chat needs beyond what any chat does. */
export interface Environment extends ChatEnvironment {
  readonly sources: () => Sources;
  readonly preferences: () => Preferences;
  readonly keyFor: KeyStore;
  readonly askEditorModel?: AskEditorModel;
  readonly localServer: (settings: ModelSettings) => Promise<LocalServer | undefined>;
  readonly servers: Servers;
  readonly editor: FileEditor;
  readonly now: () => number;
  /** Kept for the workspace, across chats. */
  readonly callTimes: { get(): CallTimes; set(times: CallTimes): Promise<void> };
  readonly retriever: Retriever;
  /** The file of the user's own notes, for all projects. */
  readonly personalMemory: string;
  /** What is selected in the user's last editor. */
  readonly selection: () => Selection | undefined;
}

export const toolboxOf = ({ sources, servers, preferences }: Environment): Promise<Toolbox> =>
  loadToolbox(sources(), servers, preferences().toolMode === 'readOnly');

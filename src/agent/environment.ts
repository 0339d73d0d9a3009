import type { Analyst } from '../inspection/analyst';
import type { ModelSettings } from '../models/settings';
import type { Sources } from '../prompt/documents';
import type { Tool } from '../tools/tool';
import type { LocalServer } from '../wire/local-server';

export const holdPolicies = ['every', 'first', 'never'] as const;
export type HoldPolicy = (typeof holdPolicies)[number];

export interface Preferences {
  /** Absent when none is set up, or when `modelProblem` says why the chosen one cannot be used. */
  readonly model?: ModelSettings;
  readonly modelProblem?: string;
  /** All that can be used. */
  readonly models: readonly ModelSettings[];
  readonly hold: HoldPolicy;
  readonly roundLimit: number;
}

/** All that a chat needs from its surroundings. The functions are called afresh, as their answers change. */
export interface Environment {
  readonly sources: () => Sources;
  readonly preferences: () => Preferences;
  readonly keyFor: (baseUrl: string) => Promise<string | undefined>;
  readonly localServer: (settings: ModelSettings) => Promise<LocalServer | undefined>;
  readonly tools: readonly Tool[];
  readonly analyst: Analyst;
}

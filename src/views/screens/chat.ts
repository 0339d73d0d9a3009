/** What the chat draws. */
import type { CallQuestion } from '../../chat/calls/call-gate';
import type { Inspection, Size } from '../../inspection/inspection';
import type { Attachable } from '../../rounds/turns';
import type { Decision, FindingRow, Notice, ShownOutput } from './common';

export interface Mention {
  readonly label: string;
  readonly kind: Attachable['kind'] | 'prompt';
}

export interface Chip extends Mention {
  readonly id: string;
  readonly tokens?: number;
  readonly leftOut?: string;
}

/** What was chosen for a question, in brief. `part` is the first of it. */
export interface Found {
  readonly summary: string;
  readonly tokens: number;
  readonly part: string;
}

export type ChatTurn = {
  readonly id: string;
  readonly pinned: boolean;
  /** Why the model no longer reads it. */
  readonly compacted?: string;
  /** The compactions that were made when this was the last turn. */
  readonly marks: readonly { readonly choice: string; readonly text: string }[];
} & (
  | {
      readonly kind: 'user';
      readonly text: string;
      readonly note?: boolean;
      readonly edited: boolean;
      readonly chips: readonly Chip[];
      readonly found?: Found;
      /** Whether it has an answer to save with it as an example. */
      readonly answered: boolean;
    }
  | {
      readonly kind: 'model';
      readonly round: number;
      readonly outputs: readonly ShownOutput[];
      readonly notices: readonly Notice[];
      /** The citations in its text that name nothing that the model was sent. */
      readonly unsent: readonly string[];
      readonly annotation?: string;
    }
);

export interface ChatView {
  readonly turns: readonly ChatTurn[];
  /** How many turns come before these. */
  readonly earlier: number;
  /** The file changes of rounds that were replaced. They stand before the turn that came next, or else at the end. */
  readonly replacedWrites: readonly { readonly before?: string; readonly calls: readonly ShownOutput[] }[];
  readonly phase: 'idle' | 'preparing' | 'held' | 'replying' | 'tools';
  readonly decision?: Decision;
  readonly notices: readonly Notice[];
  readonly findings: readonly FindingRow[];
  /** What the user can do about the last question. */
  readonly followUp?: 'regenerate' | 'retry' | 'continue';
  readonly question?: Omit<CallQuestion, 'change'> & { readonly hasChange: boolean };
  readonly toolMode: string;
  readonly sources: string;
  readonly found?: Found;
  /** Set while a request that is no round is on its way. */
  readonly working?: string;
  readonly canRestoreAnswer: boolean;
  readonly rewriting: boolean;
  readonly chips: readonly Chip[];
  /** The active file or selection, if it is not attached. */
  readonly offer?: string;
  readonly model?: string;
  readonly hold: string;
  readonly meter?: Size & Pick<Inspection, 'accuracy' | 'window'> & { readonly cost?: number };
}

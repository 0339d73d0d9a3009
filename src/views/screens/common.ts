/** What both webviews draw. */
import * as z from 'zod';
import type { HandReply } from '../../chat/by-hand';
import type { Output } from '../../formats/content';
import type { Finding } from '../../inspection/inspection';

export const actionSchema = z.enum([
  'inspect',
  'setUpModel',
  'pickModel',
  'modelOptions',
  'updatePrices',
  'pickHold',
  'openSettings',
  'openConfig',
  'manageTrust',
  'stop',
  'resume',
  'regenerate',
  'addNote',
  'cancelRewrite',
  'refreshStale',
  'attachActive',
  'openChat',
  'restoreAnswer',
  'countWithProvider',
  'cancelSide',
  'pickSources',
  'setUpMeaning',
  'updateIndex',
  'compact',
  'closeReview',
  'pickAutoCompact',
  'pickToolMode',
  'showChange',
  'newTool',
  'pickCaptureHold',
  'captureAgent',
  'showCaptureLog',
  'readAgentLogs',
  'addLogFolder',
  'makeItLast',
  'showExperiment',
  'newRule',
  'bringRequest',
  'openSample',
]);
export type Action = z.infer<typeof actionSchema>;

export interface Notice {
  readonly severity: 'error' | 'warning' | 'hint';
  readonly message: string;
  readonly fix?: { readonly label: string; readonly action: Action };
  /** The key of a part that stands for a file with an error in it. */
  readonly faultyPart?: string;
}

export interface FindingRow extends Pick<Finding, 'key' | 'rule' | 'severity' | 'message' | 'part'> {
  /** The labels of its fixes, which a message names by their index. */
  readonly fixes: readonly string[];
  readonly place?: string;
  /** Absent when the request can no longer be changed. */
  readonly dismissal?: string;
  readonly dismissed?: boolean;
}

/** What the user is told of a batch that is held, and may lower. */
export interface BatchDecision {
  readonly purpose: 'repeat' | 'search' | 'tests';
  /** Absent where it follows from how many replies the user asks for. */
  readonly requests?: number;
  /** The most that one request can cost. Absent for a model with no known prices. */
  readonly costOfEach?: number;
  readonly hasNoOutputLimit: boolean;
  /** The model and its host. Absent while there is none. */
  readonly destination?: string;
  readonly canChooseModel?: boolean;
}

/** The decision that the user can take on the next request. */
export interface Decision {
  readonly approval: string;
  readonly round: number;
  readonly held: boolean;
  readonly canSend: boolean;
  readonly canAnswerByHand: boolean;
  /** The reply that the user has begun to write in the model's place. */
  readonly handReply?: HandReply;
  /** Set when the request is no round, to its title and the words for not sending it. */
  readonly side?: { readonly title: string; readonly cancel: string };
  /** Set for another program's request. */
  readonly captured?: { readonly howLongItWaits: string };
  readonly batch?: BatchDecision;
  /** Set for a draft that has no message yet. */
  readonly empty?: boolean;
}

export type ShownOutput =
  | { readonly kind: Exclude<Output['kind'], 'call'>; readonly text: string }
  | {
      readonly kind: 'call';
      readonly label: string;
      readonly arguments: string;
      readonly state: 'waiting' | 'asking' | 'running' | 'done' | 'failed' | 'interrupted';
      /** The id of its result's part, the start of that result, and its tokens. */
      readonly part?: string;
      readonly preview?: string;
      readonly tokens?: number;
      /** Such as that the user typed or edited the result. */
      readonly marks?: readonly string[];
      /** Set while its write can be undone. */
      readonly undo?: { readonly round: string; readonly call: number };
    };

import type { Item, Reading } from '../../formats/reading';
import type { Candidate } from '../../formats/refusals/refusal';
import type { RuleId, Severity } from '../../workspace/check-config';
import type { Config } from '../../workspace/config';
import type { InstructionFile } from '../arrival';
import type { Finding, Fix, Forecast, InspectedPart, Inspection } from '../inspection';
import type { Secret } from '../secrets/scan';

/** What a rule says of one problem. */
export interface Found {
  readonly message: string;
  readonly part?: InspectedPart;
  /** An index into the part's text. */
  readonly at?: number;
  /** Tells it from the rule's other findings, where the part does not. */
  readonly about?: string;
  /** For a finding about text that is in no part. */
  readonly place?: Finding['place'];
  readonly bodyPath?: string;
  readonly tokens?: number;
  readonly fixes?: readonly Fix[];
}

export interface Rule<Subject> {
  readonly id: RuleId;
  readonly severity: Severity;
  readonly find: (subject: Subject) => Found[];
}

/** What a workspace knows that a request does not tell. */
export interface Known {
  readonly secrets: readonly string[];
  /** The texts of the workspace's tool rules, which give the model orders on purpose. */
  readonly orders: readonly string[];
  /** To be looked for in a request that someone else assembled. */
  readonly instructions?: readonly InstructionFile[];
  /** Set for a request that our own chat assembled. */
  readonly isOurs?: boolean;
}

export interface Checks extends Known {
  readonly severities: NonNullable<Config['findings']>;
  readonly budgets: NonNullable<Config['budgets']>;
}

/** What the rules ask of a part. */
export interface ExaminedPart extends Pick<
  InspectedPart,
  | 'key'
  | 'layer'
  | 'label'
  | 'author'
  | 'source'
  | 'server'
  | 'group'
  | 'pinned'
  | 'edited'
  | 'trimmed'
  | 'text'
  | 'tokens'
  | 'role'
  | 'path'
  | 'tool'
> {
  readonly item: Item;
  readonly secrets: readonly Secret[];
}

/** For the rules that read a body's text. They run where it is counted. */
export interface Body extends Pick<Inspection, 'format' | 'tokens' | 'arrivals'>, Pick<Known, 'orders' | 'isOurs'> {
  /** In the order in which the provider reads them. */
  readonly parts: readonly ExaminedPart[];
  readonly reading: Reading;
  readonly candidate: Candidate;
  /** Those in fields that are no part, such as `metadata`. */
  readonly straySecrets: readonly Secret[];
  /** How many replies of the model it holds. */
  readonly replies: number;
  readonly count: (text: string) => number;
}

/** For the rules that need the rounds before a request, or its limits. */
export interface Figures extends Pick<Checks, 'budgets'> {
  readonly inspection: Inspection;
  /** Absent when the cache has gone cold, and so has nothing to lose. */
  readonly forecast?: Forecast;
}

import type { Item, Reading } from '../../formats/reading';
import type { Choice } from '../../request/choices';
import type { RuleId, Severity } from '../../workspace/check-config';
import type { Config } from '../../workspace/config';
import type { Group, Rule as ToolRule } from '../../workspace/tool-config';
import type { InstructionFile } from '../arrival';
import type { Forecast } from '../cache';
import type { InspectedPart, Inspection } from '../inspection';
import type { Secret } from '../secrets/scan';

export type Fix = { readonly label: string } & (
  | { readonly kind: 'choice'; readonly choice: Choice }
  | { readonly kind: 'lock'; readonly group: Group }
  | { readonly kind: 'toolRule'; readonly rule: ToolRule }
  | { readonly kind: 'compact' }
);

export interface Finding {
  readonly rule: RuleId;
  readonly severity: Severity;
  readonly message: string;
  /** The same in every round for as long as it is the same problem. */
  readonly key: string;
  /** What it costs in each round. */
  readonly tokens: number;
  readonly part?: string;
  readonly place?: { readonly file: string; readonly path: string; readonly line: number; readonly lastLine?: number };
  readonly fixes: readonly Fix[];
}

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
}

export interface Checks extends Known {
  readonly severities: NonNullable<Config['findings']>;
  readonly budgets: NonNullable<Config['budgets']>;
}

export interface Piece extends InspectedPart {
  readonly item: Item;
  readonly secrets: readonly Secret[];
}

/** For the rules that read a body's text. They run where it is counted. */
export interface Body extends Pick<Inspection, 'format' | 'tokens' | 'arrivals'>, Pick<Known, 'orders'> {
  /** In the order in which the provider reads them. */
  readonly pieces: readonly Piece[];
  readonly reading: Reading;
  /** Those in fields that are no part, such as `metadata`. */
  readonly straySecrets: readonly Secret[];
  /** How many replies of the model it holds. */
  readonly replies: number;
  readonly count: (text: string) => number;
}

/** For the rules that need the rounds before a request, or its limits. */
export interface Figures extends Pick<Checks, 'budgets'> {
  readonly inspection: Inspection;
  readonly forecast?: Forecast;
}

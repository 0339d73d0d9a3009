import type { FormatId } from '../models/settings';
import type { LayerId } from '../prompt/layers';
import type { PartInfo } from '../prompt/part';

export interface InspectedPart extends PartInfo {
  /** Zero for a part that is left out. */
  readonly tokens: number;
  /** Its role on the wire and its place in the body, if it has them. */
  readonly role?: string;
  readonly path?: string;
  /** Cut from the body. For Framing, which is not in the body, it says what is counted. */
  readonly text: string;
  readonly tool?: { readonly description: string; readonly schema: unknown };
  /** Set when the provider will bill for it and no count can be made. */
  readonly uncounted?: boolean;
}

export interface InspectedLayer {
  readonly layer: LayerId;
  readonly title: string;
  readonly tokens: number;
  readonly parts: readonly InspectedPart[];
}

export interface Finding {
  readonly rule: string;
  readonly severity: 'error' | 'warning' | 'hint';
  readonly message: string;
}

/** Always derived from a request's bytes, and never stored. */
export interface Inspection {
  readonly model: string;
  readonly format: FormatId;
  readonly tokens: number;
  readonly accuracy: 'exact' | 'estimate' | 'partial';
  /** Where the bill for the counted content should fall. */
  readonly range: readonly [number, number];
  /** What the accuracy rests on, in sentences. */
  readonly basis: readonly string[];
  /** Only those that have a part. */
  readonly layers: readonly InspectedLayer[];
  readonly window: { readonly size?: number; readonly reserve: number; readonly free?: number };
  readonly findings: readonly Finding[];
}

export const partsOf = (inspection: Inspection): InspectedPart[] => inspection.layers.flatMap(({ parts }) => parts);

export const sumOfTokens = (rows: readonly { readonly tokens: number }[]): number =>
  rows.reduce((sum, { tokens }) => sum + tokens, 0);

export const figure = (count: number): string => count.toLocaleString('en-US');

import type { PartInfo } from '../request/part';
import type { AnyRequest } from '../request/request';
import type { LayerId } from '../shared/layers';
import type { Arrival } from './arrival';
import type { Finding } from './findings/rule';

export interface InspectedPart extends PartInfo {
  /** Zero for a part that is left out. */
  readonly tokens: number;
  /** Its role on the wire and its place in the body, if it has them. */
  readonly role?: string;
  readonly path?: string;
  /** Cut from the body. For Framing, which is not in the body, it says what is counted. */
  readonly text: string;
  readonly tool?: { readonly description: string; readonly schema: unknown };
  /** An image's bytes, in base64. */
  readonly image?: string;
  /** Its place in the order in which the provider reads. */
  readonly position?: number;
  /** How long the cache breakpoint that follows it lives. */
  readonly cacheMinutes?: number;
  /** Set when the provider will bill for more than can be counted. */
  readonly uncounted?: boolean;
}

export interface InspectedLayer {
  readonly layer: LayerId;
  readonly title: string;
  readonly tokens: number;
  readonly parts: readonly InspectedPart[];
}

/** Always derived from a request's bytes, and never stored. */
export interface Inspection {
  readonly model: string;
  readonly format: AnyRequest['format'];
  readonly tokens: number;
  readonly accuracy: 'exact' | 'estimate' | 'partial';
  /** Where the bill for the counted content should fall. */
  readonly range: readonly [number, number];
  /** The last bill plus the count of what has changed since, within a chat. */
  readonly expected?: number;
  /** What the accuracy rests on, in sentences. */
  readonly basis: readonly string[];
  /** Only those that have a part. */
  readonly layers: readonly InspectedLayer[];
  /** What the model probably reads for its tools. */
  readonly toolText: string;
  /** How long a cache breakpoint at the very end lives, if the body asks for one. */
  readonly cacheMinutes?: number;
  /** Options whose change empties Anthropic's cache of the messages. */
  readonly cacheOptions: string;
  readonly window: { readonly size?: number; readonly reserve: number; readonly free?: number };
  /** For someone else's request, what became of the workspace's instruction files. */
  readonly arrivals: readonly Arrival[];
  /** Only those of the body's text until it has been `judged`. */
  readonly findings: readonly Finding[];
  readonly dismissed?: readonly Finding[];
}

export const partsOf = (inspection: Inspection): InspectedPart[] => inspection.layers.flatMap(({ parts }) => parts);

export const sumOfTokens = (rows: readonly { readonly tokens: number }[]): number =>
  rows.reduce((sum, { tokens }) => sum + tokens, 0);

/** The line at an index of a part's text: of its file, or of the part itself if it has none. */
export function sourceLine({ source, text, tool }: InspectedPart, index: number): number {
  const line = tool ? 1 : text.slice(0, index).split('\n').length - (source?.headingLines ?? 0);
  return Math.max(1, line) + (source?.lines?.[0] ?? 1) - 1;
}

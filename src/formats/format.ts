import type { ModelOptions } from '../models/options';
import type { BodyWriter, Encodable } from './encoding';
import type { JsonObject } from './json';
import type { Item, Message, Reading, ToolEntry } from './reading';
import type { StreamReader } from './reply';

/** All that the rest of the product may know of a wire format. */
export interface Format {
  readonly title: string;
  /** Whose models speak it with no gateway in between. */
  readonly maker: 'openai' | 'anthropic';

  /** Appended to the base URL. */
  readonly path: string;
  /** Paths below that one which carry a whole prompt, and are no round. */
  readonly sidePaths: readonly string[];
  /** The headers that say how a body is meant, which are kept with a captured request. */
  readonly ownHeaders: readonly string[];
  readonly headers?: (options: ModelOptions, parts: readonly Encodable[]) => HttpHeaders;
  /** Gives nothing where the key goes as a bearer token. */
  readonly keyHeader?: (headers: HttpHeaders, key: string) => HttpHeaders | undefined;

  /** How well a body of unknown origin fits. */
  readonly detect: (body: JsonObject) => Likelihood;
  readonly read: (body: JsonObject) => Reading;
  /** The top-level fields whose text `read` gives as parts. */
  readonly promptFields: readonly string[];
  readonly encode: (parts: readonly Encodable[], options: ModelOptions, writer: BodyWriter, reserve: number) => object;
  /** The body fields that make the model call a tool. */
  readonly requireCall: JsonObject;
  readonly editing: EditingRules;
  /** Set if a reply's thinking may be signed together with all that came before it. */
  readonly bindsThinking?: boolean;
  /** Set if the option `apiVersion` applies. */
  readonly hasVersions?: boolean;

  readonly streamReader: () => StreamReader;
  /** The events that would have streamed a reply which came whole. */
  readonly eventsOf: (reply: JsonObject) => unknown[];
  readonly counting: CountingEndpoint;

  /** Why the provider would refuse these options, if it would. */
  readonly refusedOptions?: (options: ModelOptions) => string | undefined;
  /** Why it would refuse a tool, given the names of those before it. */
  readonly refusedTool: (tool: ToolEntry, earlierNames: ReadonlySet<string>) => string | undefined;
  readonly mostTools?: number;
}

export type HttpHeaders = Readonly<Record<string, string>>;

/** From the least likely to the most. A format that says `impossible` cannot read the body at all. */
export const likelihoods = ['impossible', 'possible', 'likely', 'certain'] as const;
export type Likelihood = (typeof likelihoods)[number];

/** What keeps another program's request valid when the user changes it. */
export interface EditingRules {
  /**
   * Whether the message at `index`, which has lost text, must be given a placeholder. `messages` hold only the blocks
   * that stay, and one that is left with none is removed.
   */
  readonly needsPlaceholder: (messages: readonly Message[], index: number) => boolean;
  /** The paths of the fields that must go too, when some tools are removed and these stay. */
  readonly fieldsToDropWith: (stayingTools: readonly ToolEntry[]) => string[];
  /** The paths of the fields that tie what stays to reasoning that is removed, and so must go too. */
  readonly fieldsTiedToReasoning?: (messages: readonly Message[], removed: ReadonlySet<Item>) => string[];
  /** The field of a block that marks a cache breakpoint, in a format that has them. */
  readonly breakpointField?: string;
  /** What else any change calls for, with a sentence that tells the user so. */
  readonly afterChange?: (body: JsonObject, headers: HttpHeaders) => Amendment | undefined;
}

export interface Amendment {
  /** Top-level fields to set. */
  readonly fields: JsonObject;
  readonly headers: HttpHeaders;
  readonly notice: string;
}

/** How a server counts a request without running the model. */
type CountingEndpoint =
  /** At a path below the format's own, which refuses all but these fields. */
  | {
      readonly kind: 'provider';
      readonly path: string;
      readonly fields: readonly string[];
      readonly onLlamaCpp: boolean;
    }
  /** Only llama.cpp can: it applies its template, and then tokenises the result. */
  | { readonly kind: 'template' };

/** What the inspector draws. */
import type { ServerState } from '../../chat/tools/mcp/servers';
import type { Reply } from '../../formats/reply';
import type { Change } from '../../inspection/changes';
import type { Money } from '../../inspection/cost';
import type { Fact } from '../../inspection/facts';
import type { InspectedLayer, InspectedPart, Inspection, Size } from '../../inspection/inspection';
import type { DiffPiece } from '../../inspection/text-diff';
import type { CompactionMethod } from '../../request/part';
import type { Unexplained } from '../../shared/accuracy';
import type { Action, Decision, FindingRow, Notice, ShownOutput } from './common';
import type { ExperimentView } from './experiment';

export interface RoundCard {
  /** Absent for the request that has not been sent. */
  readonly id?: string;
  readonly title: string;
  readonly detail: string;
  readonly size?: Size;
  /** What the provider billed for its input, and what it cost with its reply. */
  readonly billed?: number;
  readonly cost?: number;
  readonly compactions?: readonly CompactionMethod[];
  readonly annotation?: string;
}

export interface PartRow extends Omit<InspectedPart, 'text' | 'image' | 'cacheMinutes'> {
  readonly editable: boolean;
  readonly pinnable?: boolean;
  /** Set when it has no switch, as with a call in another agent's request. */
  readonly fixed?: boolean;
  readonly isImage: boolean;
  readonly spared?: number;
  readonly change?: Change;
}

export interface LayerRow extends Omit<InspectedLayer, 'parts'> {
  readonly parts: readonly PartRow[];
  /** How many of its tokens should come from the cache. */
  readonly cached: number;
  /** Against the round before. */
  readonly delta: number;
}

export interface OriginRow {
  /** A path and a line. */
  readonly place: string;
  /** Set for a place that has the same text as a likelier one. */
  readonly isCopy: boolean;
}

export interface RequestView
  extends Omit<Inspection, 'layers' | 'findings' | 'dismissed' | 'toolText' | 'forecast' | 'order'>, Money {
  readonly findings: readonly FindingRow[];
  /** The provider's own count, or how far the user is from getting one. */
  readonly providerCount?: number | 'offered' | 'counting';
  readonly layers: readonly LayerRow[];
  /** Where parts were written, by their keys. */
  readonly origins?: Readonly<Record<string, readonly OriginRow[]>>;
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly digest: string;
  readonly bytes: number;
  /** Whether its parts can be switched and edited. */
  readonly live: boolean;
  /** Set when its model is the chat's, and has options to set. */
  readonly ownModel?: boolean;
  /** Set in an exported page, which has no editor behind it. */
  readonly exported?: 'whole' | 'counts';
  readonly changes?: {
    readonly since: string;
    readonly parts: readonly Change[];
    readonly settings: readonly string[];
  };
  readonly reply?: Omit<Reply, 'outputs'> & { readonly outputs: readonly ShownOutput[]; readonly cost?: number };
  readonly byHand?: boolean;
  readonly unexplained?: Unexplained;
  /** Why a sent round has no reply. */
  readonly noReply?: string;
}

export interface ToolsView {
  /** How often each tool was called in this chat, by its part's key. */
  readonly calls: Readonly<Record<string, number>>;
  readonly servers: readonly (Pick<ServerState, 'name' | 'status' | 'reason' | 'signedIn' | 'output'> & {
    readonly parts: readonly string[];
  })[];
  /** `upFront` is what stating a rule in the prompt would cost, and `tokens` what its firings add to this request. */
  readonly rules: readonly {
    readonly statement: string;
    readonly level: string;
    readonly upFront: number;
    readonly tokens: number;
    readonly rounds: readonly number[];
  }[];
  readonly locked: { readonly tools: number; readonly tokens: number };
  /** For a reply written by hand. */
  readonly callable: readonly { readonly name: string; readonly example: string }[];
}

export interface MethodView {
  readonly id: CompactionMethod;
  readonly title: string;
  readonly tokens: number;
  /** Of the next request's input, and of the request for a summary that is still needed. */
  readonly cost?: number;
  readonly summaryCost?: number;
  readonly cached?: number;
  readonly needsSummary: boolean;
  readonly obstacle?: string;
  /** What goes, in a phrase and as a list. */
  readonly loses: string;
  readonly gone: readonly Pick<InspectedPart, 'key' | 'layer' | 'label' | 'tokens'>[];
  readonly lost: readonly Fact[];
  /** For `retrieve`, every exchange that is kept outside. */
  readonly recalls: readonly Pick<InspectedPart, 'key' | 'label' | 'match' | 'leftOut'>[];
}

export interface ReviewView {
  readonly budget: number;
  /** The request as it is, and the budget that it must keep to. */
  readonly now: { readonly tokens: number; readonly cached?: number; readonly limit?: number };
  readonly methods: readonly MethodView[];
  readonly kept: readonly string[];
  readonly summary?: { readonly text: string; readonly invented: readonly Fact[] };
  readonly summarising: boolean;
  readonly problem?: string;
  readonly automatic?: CompactionMethod;
}

export interface Comparison {
  readonly sides: readonly { readonly title: string; readonly request: RequestView }[];
  readonly changes: readonly Change[];
}

export const roundVerbs = [
  'tryAgain',
  'fork',
  'continue',
  'compare',
  'annotate',
  'export',
  'report',
  'deleteExperiment',
] as const;
export type RoundVerb = (typeof roundVerbs)[number];

export interface InspectorView {
  /** A line above all else, for any chat but our own. `chats` is set for a file with several. */
  readonly heading?: { readonly title: string; readonly icon: string; readonly chats?: string };
  /** When this chat's requests are held, and the way to change that. Absent for a chat that makes no more requests. */
  readonly hold?: { readonly label: string; readonly action?: Action };
  readonly review?: ReviewView;
  readonly experiment?: ExperimentView;
  /** Set while a batch is being sent. */
  readonly batchProgress?: string;
  /** Set while the edited copy of a round is shown, to that round's id. */
  readonly copyOf?: string;
  /** In place of all else. */
  readonly comparison?: Comparison;
  /** What can be done with the selected round. An exported page can do nothing. */
  readonly verbs?: readonly RoundVerb[];
  /** For the next request, or the one that is being answered. */
  readonly tools?: ToolsView;
  readonly rounds: readonly RoundCard[];
  readonly selected?: string;
  /** The sum of the chat's bills. `unpriced` is set when some round's cost is unknown. */
  readonly spent?: { readonly tokens: number; readonly cost?: number; readonly unpriced: boolean };
  readonly request?: RequestView;
  /** What a held batch will send, such as the files of an indexing run. */
  readonly files?: readonly string[];
  readonly notices: readonly Notice[];
  readonly decision?: Decision;
  readonly running: boolean;
  readonly canUndo: boolean;
}

/** One page of a text, in pieces. Odd pieces are search matches, or for `tokens` each piece is one token. */
export interface TextPage {
  readonly pieces: readonly string[];
  readonly page: number;
  readonly pages: number;
  /** For `diff`, in place of the pieces. */
  readonly diff?: readonly DiffPiece[];
  /** For a part with an origin, in place of the pieces. `at` is where each starts in the part's text. */
  readonly written?: readonly {
    readonly text: string;
    readonly at: number;
    readonly place: string;
    readonly isFixed: boolean;
  }[];
  /** A data URL, when the part is an image. */
  readonly image?: string;
  /** How many matches the whole text has, which is the current one, and which piece that is. */
  readonly found?: { readonly total: number; readonly match: number; readonly piece: number };
}

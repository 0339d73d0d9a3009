/** The messages between the host and its two webviews. The host owns all state, and checks all that it is sent. */
import * as z from 'zod';
import { handReplySchema } from './agent/by-hand';
import { callAnswerSchema, type CallQuestion } from './agent/call-gate';
import { holdPolicies } from './agent/environment';
import type { Size } from './agent/request-inspections';
import type { Forecast } from './inspection/cache';
import type { Change } from './inspection/changes';
import type { Fact } from './inspection/facts';
import type { Finding } from './inspection/findings/rule';
import type { InspectedLayer, InspectedPart, Inspection } from './inspection/inspection';
import type { Prices } from './models/settings';
import type { Attachable } from './prompt/attachment';
import { choiceSchema } from './prompt/choices';
import type { Output } from './prompt/output';
import { ways, type Way } from './prompt/part';
import type { ServerState } from './tools/mcp/servers';
import type { Reply } from './wire/reply';

const actionSchema = z.enum([
  'inspect',
  'setUpModel',
  'pickModel',
  'modelOptions',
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
  'undo',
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
  'exportChat',
  'pickToolMode',
  'showChange',
  'refuse',
  'pickCaptureHold',
  'captureAgent',
  'showCaptureLog',
]);
export type Action = z.infer<typeof actionSchema>;

/** A text of the request that the inspector shows. */
const textTargetSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['part', 'tokens', 'editable']), id: z.string() }),
  z.object({ kind: z.enum(['body', 'tools', 'toolText']), pretty: z.boolean() }),
]);
export type TextTarget = z.infer<typeof textTargetSchema>;

const message = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

export const webviewMessageSchema = z.discriminatedUnion('type', [
  message('ready', {}),
  message('action', { action: actionSchema }),
  message('send', {
    approval: z.string(),
    toTheEnd: z.boolean(),
    handReply: handReplySchema.optional(),
    hold: z.enum(holdPolicies).optional(),
  }),
  message('finding', { key: z.string(), verb: z.union([z.int(), z.enum(['open', 'dismiss', 'restore'])]) }),
  // From the chat.
  message('typed', { text: z.string() }),
  message('submit', {}),
  message('showEarlier', {}),
  message('findMentions', { query: z.string() }),
  message('findPrompts', { query: z.string() }),
  message('saveExample', { question: z.string() }),
  message('attach', { mention: z.string() }),
  message('pasteImage', { base64: z.base64() }),
  message('answerCall', { question: z.string(), answer: callAnswerSchema }),
  message('undoWrite', { round: z.string(), call: z.int() }),
  message('detach', { chip: z.string() }),
  message('rewrite', { question: z.string() }),
  message('reveal', {
    round: z.string().optional(),
    part: z.string().optional(),
    answer: z.boolean().optional(),
    review: z.boolean().optional(),
  }),
  message('openReference', { reference: z.string() }),
  message('code', { use: z.enum(['copy', 'insert']), text: z.string() }),
  // From the inspector.
  message('round', { round: z.string(), verb: z.enum(['fork', 'compare', 'annotate']) }),
  message('undoChoice', { choice: z.string() }),
  message('review', { budget: z.int().positive().optional(), kept: z.array(z.string()).optional() }),
  message('summarise', { steer: z.string() }),
  message('editSummary', { text: z.string() }),
  message('acceptWay', { way: z.enum(ways) }),
  message('openDiff', { part: z.string().optional() }),
  message('selectRound', { round: z.string().optional() }),
  message('choose', { choice: choiceSchema }),
  message('switchServer', { server: z.string(), on: z.boolean() }),
  message('openSource', { part: z.string() }),
  message('copy', { target: z.union([textTargetSchema, z.literal('curl')]) }),
  message('readText', {
    ticket: z.int(),
    target: textTargetSchema,
    page: z.int().nonnegative(),
    find: z.object({ query: z.string(), match: z.int() }).optional(),
  }),
]);
export type WebviewMessage = z.infer<typeof webviewMessageSchema>;

export type HostMessage =
  | { readonly type: 'chat'; readonly view: ChatView }
  | { readonly type: 'progress'; readonly outputs: readonly ShownOutput[]; readonly retrying?: string }
  | { readonly type: 'setText'; readonly text: string }
  | { readonly type: 'mentions'; readonly query: string; readonly mentions: readonly Mention[] }
  | { readonly type: 'inspector'; readonly view: InspectorView }
  | { readonly type: 'answerByHand' }
  | { readonly type: 'showReview' }
  | { readonly type: 'selectPart'; readonly part: string }
  | { readonly type: 'text'; readonly ticket: number; readonly page: TextPage };

export interface Notice {
  readonly severity: 'error' | 'warning' | 'hint';
  readonly message: string;
  readonly fix?: { readonly label: string; readonly action: Action };
}

export interface FindingRow extends Pick<Finding, 'key' | 'rule' | 'severity' | 'message' | 'part'> {
  /** The labels of its fixes, which a message names by their index. */
  readonly fixes: readonly string[];
  readonly place?: string;
  /** Absent when the request can no longer be changed. */
  readonly dismissal?: string;
  readonly dismissed?: boolean;
}

/** The decision that the user can take on the next request. */
export interface Decision {
  readonly approval: string;
  readonly round: number;
  readonly held: boolean;
  readonly canSend: boolean;
  readonly canAnswerByHand: boolean;
  /** Whether the hold setting is to run until a finding. */
  readonly untilFinding?: boolean;
  /** Set when the request is no round, to the words of its card and buttons. */
  readonly side?: { readonly title: string; readonly send: string; readonly cancel: string };
  /** Set for another agent's request, to how long that agent will wait. */
  readonly patience?: string;
  /** Set for a draft that has no message yet. */
  readonly empty?: boolean;
}

export interface Mention {
  readonly label: string;
  readonly kind: Attachable['kind'] | 'prompt';
}

export interface Chip extends Mention {
  readonly id: string;
  readonly tokens?: number;
  readonly leftOut?: string;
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

export interface RoundCard {
  /** Absent for the request that has not been sent. */
  readonly id?: string;
  readonly title: string;
  readonly detail: string;
  readonly size?: Size;
  /** What the provider billed for its input, and what it cost with its reply. */
  readonly billed?: number;
  readonly cost?: number;
  readonly compactions?: readonly Way[];
  readonly annotation?: string;
}

export interface PartRow extends Omit<InspectedPart, 'text' | 'image'> {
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

/** Amounts are in US dollars, and absent when the model has no known prices. */
export interface Money {
  readonly prices?: Prices;
  /** Of the input, as forecast. */
  readonly cost?: number;
  /** Absent for a model whose cache is not known. */
  readonly cache?: {
    readonly tokens: number;
    /** Set when the cache's lifetime has passed, to what it would have served. */
    readonly expired?: number;
    readonly difference?: Forecast['difference'] & { readonly cost?: number };
  };
}

export interface RequestView extends Omit<Inspection, 'layers' | 'findings' | 'dismissed' | 'toolText'>, Money {
  readonly findings: readonly FindingRow[];
  /** The provider's own count, or how far the user is from getting one. */
  readonly providerCount?: number | 'offered' | 'counting';
  readonly layers: readonly LayerRow[];
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly digest: string;
  readonly bytes: number;
  /** Whether it can still be changed. */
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
  /** Why a sent round has no reply. */
  readonly noReply?: string;
}

export interface ToolsView {
  /** How often each tool was called in this chat, by its part's id. */
  readonly calls: Readonly<Record<string, number>>;
  readonly servers: readonly (Pick<ServerState, 'name' | 'status' | 'reason' | 'output'> & {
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

export interface WayView {
  readonly way: Way;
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
  readonly gone: readonly Pick<InspectedPart, 'id' | 'layer' | 'label' | 'tokens'>[];
  readonly lost: readonly Fact[];
  /** For `retrieve`, every exchange that is kept outside. */
  readonly recalls: readonly Pick<InspectedPart, 'id' | 'label' | 'match' | 'leftOut'>[];
}

export interface ReviewView {
  readonly budget: number;
  /** The request as it is, and the budget that it must keep to. */
  readonly now: { readonly tokens: number; readonly cached?: number; readonly limit?: number };
  readonly ways: readonly WayView[];
  readonly kept: readonly string[];
  readonly summary?: { readonly text: string; readonly invented: readonly Fact[] };
  readonly summarising: boolean;
  readonly problem?: string;
  readonly automatic?: Way;
}

export interface Comparison {
  readonly sides: readonly { readonly title: string; readonly request: RequestView }[];
  readonly changes: readonly Change[];
}

export interface InspectorView {
  /** For captured chats, a line above all else. */
  readonly capture?: { readonly title: string; readonly hold?: string };
  readonly review?: ReviewView;
  /** In place of all else. */
  readonly comparison?: Comparison;
  /** Set when its rounds are a chat's, and can be forked, compared and annotated. */
  readonly isChat?: boolean;
  /** For the next request, or the one that is being answered. */
  readonly tools?: ToolsView;
  readonly rounds: readonly RoundCard[];
  readonly selected?: string;
  /** The sum of the chat's bills. `unpriced` is set when some round's cost is unknown. */
  readonly spent?: { readonly tokens: number; readonly cost?: number; readonly unpriced: boolean };
  readonly request?: RequestView;
  /** The files of an indexing run that is held. */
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
  /** A data URL, when the part is an image. */
  readonly image?: string;
  /** How many matches the whole text has, which is the current one, and which piece that is. */
  readonly found?: { readonly total: number; readonly match: number; readonly piece: number };
}

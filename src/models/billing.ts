/**
 * How each model family is billed. To add one, put a row in `families`: the first row that matches a name wins.
 *
 * Nobody outside the providers has seen the prompts that they render. The constants were inferred from recorded bills,
 * and docs/counting.md gives the method. `recorded` is the month up to which a row's recordings run. A row without it
 * borrows a neighbour's rules, and its counts are always estimates.
 */

export type Encoding = 'o200k_base' | 'cl100k_base' | 'gemini_from_o200k' | 'claude_3' | 'claude_4_7';

/** Tokens beyond the text. */
export interface OpenAiFraming {
  /** Added to the rendered tools. */
  readonly tools: number;
  /** Added when the tools, or else the response format, have no system message to join. */
  readonly noSystem: readonly [tools: number, format: number];
  /** A call and its result, beyond the name, arguments and result. */
  readonly call: number;
  /** Added to a call that was made alone, and that the provider has stored as its model wrote it. */
  readonly storedCall?: number;
  /** Set where arguments are billed as they are sent, and not without their spaces. */
  readonly keepsArguments?: boolean;
  /** A group of parallel calls, beyond its JSON. Absent where they are billed one by one. */
  readonly parallel?: number;
  /** What the recordings do not settle. A request that has one of these is an estimate. */
  readonly unsure?: readonly ('tools' | 'calls' | 'parallel' | 'format')[];
}

export interface OpenAiRules {
  readonly maker: 'openai';
  readonly perRequest: number;
  readonly perMessage: number;
  readonly perAssistantMessage: number;
  /** GPT-5 and later introduce their tools in other words, and a forced tool costs nothing. */
  readonly toolStyle: 'namespace' | 'channel';
  readonly chat: OpenAiFraming;
  readonly responses: OpenAiFraming;
}

/** What a request to Claude may have besides plain turns. */
export type ClaudeFeature =
  | 'severalBlocks'
  | 'tools'
  | 'forcedCall'
  | 'oneCallAtATime'
  | 'calls'
  | 'parallelCalls'
  | 'errors'
  | 'parallelErrors'
  | 'piecedResults'
  | 'deferredTools'
  | 'references'
  | 'format'
  | 'foreignSchemas'
  | 'thinkingBudget'
  | 'adaptiveThinking'
  | 'taskBudget'
  | 'lateSystem'
  | 'openingReply'
  | 'prefill'
  | 'inputExamples'
  | 'callsWithoutTools';

export interface AnthropicRules {
  readonly maker: 'anthropic';
  readonly perRequest: number;
  /** Whether turns are marked in plain text, or with special tokens. */
  readonly turnMarkers: 'written' | 'special';
  /** Where a blank line stands among the tools, the system prompt and the options. */
  readonly sectionGaps: 'between' | 'before' | 'none';
  /** The tool-use system prompt, when the model may choose and when it must call. */
  readonly toolPreamble: readonly [free: number, forced: number];
  /** The same for a request that allows one call at a time, where it is known to differ. */
  readonly oneCallPreamble?: readonly [free: number, forced: number];
  /** Claude 3 writes that blank line itself. */
  readonly gapAfterLastResult: boolean;
  /** Added once if any tool is deferred, and for each that is loaded. */
  readonly deferredTools: number;
  readonly toolReference: number;
  readonly thinking: { readonly enabled: number; readonly adaptive: number };
  /** The features that recorded bills settle. A request that has any other is an estimate. */
  readonly covered: readonly ClaudeFeature[];
}

export interface GoogleRules {
  readonly maker: 'google';
  /** From Gemini 3 on, tools and calls are written out in a longer form. */
  readonly generation: 2 | 2.5 | 3;
}

type Rules = OpenAiRules | AnthropicRules | GoogleRules;
export type Maker = Rules['maker'];

/** Each provider's published formula. */
export type ImageRule =
  | { readonly kind: 'flat'; readonly tokens: number }
  | { readonly kind: 'tiles'; readonly base: number; readonly perTile: number }
  | {
      readonly kind: 'patches';
      readonly side: number;
      readonly most: number;
      readonly longestEdge: number;
      readonly rate: number;
      readonly markers: number;
    };

export interface CacheRule {
  /** A `prefix` cache serves any shared start, in steps of 128 unless it has its own. The others serve only what ended at a breakpoint. */
  readonly kind: 'prefix' | 'implicitBreakpoint' | 'breakpoints';
  readonly step?: number;
  readonly minimum: number;
  readonly minutes: number;
}

export interface Family {
  readonly name: string;
  readonly match: RegExp;
  readonly recorded?: string;
  readonly encoding: Encoding;
  readonly rules: Rules;
  readonly images?: ImageRule;
  readonly cache?: CacheRule;
  /** Set where we have neither the maker's vocabulary nor its template, and GPT-4o's stand in for them. */
  readonly isStandIn?: boolean;
  /** Set when the model's name only resembles those of the family. */
  readonly isLookAlike?: boolean;
  /** Set for OpenAI's reasoning models. */
  readonly reasons?: boolean;
  /** Whether reasoning from before the last question is still read, and so billed. */
  readonly keepsReasoning?: boolean;
  /** Whether thinking is refused once anything before it has changed. */
  readonly bindsThinking?: boolean;
  /** How Claude's thinking is asked for: with a budget, adaptively, or not at all because it cannot be off. */
  readonly thinking?: 'budget' | 'adaptive' | 'always';
  /** The most input that it takes, where that is less than its window. */
  readonly mostInput?: number;
}

const gpt4: OpenAiRules = {
  maker: 'openai',
  perRequest: 3,
  perMessage: 4,
  perAssistantMessage: 0,
  toolStyle: 'namespace',
  chat: { tools: -1, noSystem: [4, 4], call: 12, parallel: 20 },
  responses: { tools: -3, noSystem: [0, 1], call: 10, storedCall: 3, keepsArguments: true, unsure: ['calls'] },
};
const gpt5: OpenAiRules = {
  maker: 'openai',
  perRequest: 2,
  perMessage: 4,
  perAssistantMessage: 2,
  toolStyle: 'channel',
  chat: { tools: 84, noSystem: [1, 0], call: 18, parallel: 26 },
  responses: { tools: 3, noSystem: [0, 0], call: 17, parallel: 28, unsure: ['calls', 'parallel'] },
};
const gpt54: OpenAiRules = { ...gpt5, responses: { tools: 3, noSystem: [0, 0], call: 19, parallel: 30 } };
const oFraming: OpenAiFraming = {
  tools: 3,
  noSystem: [0, 0],
  call: 12,
  parallel: 20,
  unsure: ['tools', 'calls', 'parallel', 'format'],
};
const oSeries: OpenAiRules = { ...gpt4, perRequest: 2, chat: { ...oFraming, noSystem: [1, 1] }, responses: oFraming };

const tiles = (base: number, perTile: number): ImageRule => ({ kind: 'tiles', base, perTile });
const patches = (rate: number, most = 1536): ImageRule => ({
  kind: 'patches',
  side: 32,
  most,
  longestEdge: 2048,
  rate,
  markers: 1,
});

/** OpenAI says 5 to 10 minutes. */
const prefixCache: CacheRule = { kind: 'prefix', minimum: 1024, minutes: 5 };
const openAi = (
  name: string,
  match: RegExp,
  recorded: string | undefined,
  rules: OpenAiRules,
  more: Partial<Family> = {},
): Family => ({
  name,
  match,
  recorded,
  encoding: 'o200k_base',
  rules,
  cache: prefixCache,
  reasons: rules !== gpt4,
  ...more,
});
/** At most. These keep a prefix this long unless the request or the organisation says otherwise. */
const dayCache = { cache: { ...prefixCache, minutes: 24 * 60 } };
const capped = { mostInput: 272_000 };
const legacy = { encoding: 'cl100k_base', cache: undefined } as const;
const since56: Partial<Family> = {
  images: patches(1.2, 2500),
  cache: { kind: 'implicitBreakpoint', minimum: 1024, minutes: 30 },
  keepsReasoning: true,
};

const claude4: AnthropicRules = {
  maker: 'anthropic',
  perRequest: 1,
  turnMarkers: 'written',
  sectionGaps: 'between',
  toolPreamble: [313, 315],
  oneCallPreamble: [270, 272],
  gapAfterLastResult: true,
  deferredTools: 0,
  toolReference: 9,
  thinking: { enabled: 29, adaptive: 16 },
  covered: ['severalBlocks', 'tools', 'forcedCall', 'calls'],
};
const claude3 = (toolPreamble: [number, number], ...covered: ClaudeFeature[]): AnthropicRules => ({
  ...claude4,
  toolPreamble,
  oneCallPreamble: undefined,
  gapAfterLastResult: false,
  covered,
});
const claude35Haiku: AnthropicRules = { ...claude3([264, 355], 'tools', 'forcedCall'), oneCallPreamble: [266, 356] };
const claude37: AnthropicRules = { ...claude4, thinking: { enabled: 28, adaptive: 0 }, covered: [] };
const claude45: AnthropicRules = {
  ...claude4,
  toolPreamble: [496, 588],
  oneCallPreamble: [288, 589],
  covered: [...claude4.covered, 'oneCallAtATime', 'parallelCalls', 'errors', 'deferredTools', 'thinkingBudget'],
};
const claude46 = (adaptive: number, ...covered: ClaudeFeature[]): AnthropicRules => ({
  ...claude45,
  sectionGaps: 'before',
  thinking: { enabled: 27, adaptive },
  covered: [...claude4.covered, ...covered],
});
const claude47: AnthropicRules = {
  ...claude4,
  toolPreamble: [675, 804],
  oneCallPreamble: undefined,
  thinking: { enabled: 0, adaptive: 0 },
  covered: ['adaptiveThinking', 'taskBudget'],
};
const claude48 = (toolPreamble: [number, number]): AnthropicRules => ({
  ...claude47,
  perRequest: 2,
  turnMarkers: 'special',
  sectionGaps: 'none',
  toolPreamble,
  deferredTools: 94,
  toolReference: 11,
  covered: ['tools', 'calls', 'deferredTools', 'adaptiveThinking'],
});

function claude(
  name: string,
  match: RegExp,
  recorded: string | undefined,
  rules: AnthropicRules,
  minimum: number,
  more: Partial<Family> = {},
): Family {
  return {
    name,
    match,
    recorded,
    encoding: 'claude_3',
    rules,
    images: { kind: 'patches', side: 28, most: 1568, longestEdge: 1568, rate: 1, markers: 3 },
    cache: { kind: 'breakpoints', minimum, minutes: 5 },
    thinking: 'budget',
    ...more,
  };
}

/** From Opus 4.7 on, the vocabulary is another and images may be larger. */
const since47: Partial<Family> = {
  encoding: 'claude_4_7',
  images: { kind: 'patches', side: 28, most: 4784, longestEdge: 2576, rate: 1, markers: 3 },
  keepsReasoning: true,
  thinking: 'adaptive',
};
const keeps = { keepsReasoning: true };
const adapts = { ...keeps, thinking: 'adaptive' } as const;

/** Google gives no lifetime for its implicit cache. With a minimum of zero a model has none. */
function gemini(
  name: string,
  match: RegExp,
  recorded: string | undefined,
  generation: GoogleRules['generation'],
  minimum: number,
): Family {
  return {
    name,
    match,
    recorded,
    encoding: 'gemini_from_o200k',
    rules: { maker: 'google', generation },
    images: { kind: 'flat', tokens: generation === 3 ? 1100 : 258 },
    cache: minimum ? { ...prefixCache, minimum } : undefined,
  };
}

const standIn = (name: string, match: RegExp, cache: CacheRule) =>
  openAi(name, match, undefined, gpt4, { cache, isStandIn: true });

/** Nova has a long preamble for tools, and bills nothing for the markers of messages. */
const nova = (name: string, match: RegExp, tools: number): Family => ({
  ...standIn(name, match, { kind: 'breakpoints', minimum: 1024, minutes: 5 }),
  rules: { ...gpt4, perRequest: 0, perMessage: 0, chat: { ...gpt4.chat, tools } },
});

// prettier-ignore
const families: readonly Family[] = [
  openAi('GPT-3.5 of March 2023', /^gpt-3\.?5-turbo-0301/, undefined, gpt4, legacy),
  openAi('GPT-3.5 and GPT-4', /^gpt-(3\.?5|4($|-))/, '2026-02', gpt4, { ...legacy, images: tiles(85, 170) }),
  openAi('GPT-4o with audio or search', /^gpt-4o.*(audio|realtime|search)/, undefined, gpt4),
  openAi('GPT-4o mini', /^gpt-4o-mini/, '2026-07', gpt4, { images: tiles(2833, 5667) }),
  openAi('GPT-4.1 mini', /^gpt-4\.1-mini/, '2026-05', gpt4, { images: patches(1.62) }),
  openAi('GPT-4.1 nano', /^gpt-4\.1-nano/, '2025-04', gpt4, { images: patches(2.46) }),
  openAi('GPT-4o and 4.1', /^(chat)?gpt-4(o|\.[15])/, '2026-07', gpt4, { images: tiles(85, 170) }),
  openAi('o1 mini and preview', /^o1-(mini|preview)/, undefined, { ...oSeries, perRequest: 3 }),
  openAi('o4 mini', /^o4-mini(-\d|$)/, '2025-07', oSeries, { images: patches(1.72) }),
  openAi('o1 and o3', /^o[13](-mini)?(-\d|$)/, '2026-07', oSeries, { images: tiles(75, 150) }),
  openAi('other o-series', /^(o\d|computer-use|codex-mini)/, undefined, oSeries, { images: tiles(75, 150) }),
  openAi('GPT-5 chat and search', /^gpt-5(\.\d)?-(chat|search)/, undefined, gpt5, { images: tiles(70, 140), reasons: false }),
  openAi('GPT-5 mini', /^gpt-5-mini/, '2026-06', gpt5, { images: patches(1.2), ...capped }),
  openAi('GPT-5 nano', /^gpt-5-nano/, '2026-02', gpt5, { images: patches(1.5), ...capped }),
  openAi('GPT-5 and 5.1', /^gpt-5(\.1)?($|-)/, '2026-08', gpt5, { images: tiles(70, 140), ...dayCache, ...capped }),
  openAi('GPT-5.2', /^gpt-5\.2($|-)/, '2026-06', gpt5, { images: patches(1.2), ...dayCache, ...capped }),
  openAi('GPT-5.4 and 5.5', /^gpt-5\.[45]($|-)/, '2026-07', gpt54, { images: patches(1.2, 2500), ...dayCache }),
  openAi('GPT-5.6', /^gpt-5\.6($|-)/, '2026-08', gpt54, since56),
  openAi('GPT-5.3', /^gpt-5\.3($|-)/, undefined, gpt54, { images: patches(1.2) }),
  openAi('GPT-6 and later', /^gpt-([5-9]|\d\d)/, undefined, gpt54, since56),

  claude('Claude 2 and Instant', /^claude-(v?2|instant)/, undefined, claude3([0, 0]), 1024),
  claude('Claude 3 Opus', /^claude-3-opus/, '2025-03', claude3([530, 281]), 1024),
  claude('Claude 3 Sonnet', /^claude-3-sonnet/, '2025-03', claude3([159, 235], 'tools'), 1024),
  claude('Claude 3 Haiku', /^claude-3-haiku/, '2026-03', claude3([264, 340]), 2048),
  claude('Claude 3.5 Haiku', /^claude-3-5-haiku/, '2026-02', claude35Haiku, 2048),
  claude('Claude 3.5 Sonnet of June 2024', /^claude-3-5-sonnet-20240620/, undefined, claude3([294, 261]), 1024),
  claude('Claude 3.5 Sonnet', /^claude-3-5/, undefined, claude3([313, 315]), 1024),
  claude('Claude 3.7 Sonnet', /^claude-3/, '2026-02', claude37, 1024),
  claude('Claude Haiku 4.5', /^claude-haiku-4-5/, '2026-08', claude45, 4096),
  claude('Claude Sonnet 4.5', /^claude-sonnet-4-5/, '2026-08', claude45, 1024),
  claude('Claude Opus 4.5', /^claude-opus-4-5/, undefined, claude45, 4096, keeps),
  claude('Claude Sonnet 4.6', /^claude-sonnet-4-6/, '2026-08', claude46(0, 'parallelCalls', 'deferredTools', 'thinkingBudget'), 1024, adapts),
  claude('Claude Opus 4.6', /^claude-opus-4-6/, '2026-08', claude46(16, 'adaptiveThinking'), 4096, adapts),
  claude('Claude Opus 4.7', /^claude-opus-4-7/, '2026-08', claude47, 2048, since47),
  claude('Claude Opus 4.8', /^claude-opus-4-8/, '2026-08', claude48([290, 410]), 1024, since47),
  claude('Claude Opus 5', /^claude-opus-5($|-\d{8}|-v\d)/, '2026-08', claude48([286, 406]), 512, since47),
  claude('Claude Fable 5', /^claude-fable-5($|-\d{8}|-v\d)/, '2026-08', claude48([290, 410]), 512, since47),
  claude('Claude 4 and 4.1', /^claude-(sonnet|opus)-4($|-[01]($|-)|-\d{8})/, '2026-08', claude4, 1024),
  claude('Claude Sonnet 5', /^claude-sonnet-5($|-\d{8}|-v\d)/, '2026-08', claude48([354, 474]), 1024, since47),
  claude('later Claude models', /^claude/, undefined, claude48([290, 410]), 512, { ...since47, bindsThinking: true, thinking: 'always' }),

  gemini('Gemini 1.5 and 2.0', /^gemini-(1\.|2\.0)/, '2026-08', 2, 0),
  gemini('Gemini 2.5', /^gemini-2\.5/, '2026-08', 2.5, 2048),
  gemini('Gemini 3', /^gemini-3/, '2026-08', 3, 4096),
  gemini('later Gemini models', /^gemini/, undefined, 3, 4096),

  standIn('DeepSeek', /^deepseek/, { kind: 'prefix', step: 64, minimum: 64, minutes: 120 }),
  nova('Amazon Nova 2', /^(\w+\.)?amazon\.nova-\d/, 858),
  nova('Amazon Nova', /^(\w+\.)?amazon\.nova/, 374),
];

/** Nearly every host and local server keeps the start of a prompt, though few say how much of it or for how long. */
const otherFamily = standIn('other models', /^/, prefixCache);

/** Gateways put the maker before the name, and write Claude's versions with a point. */
export function plainName(model: string): string {
  const name = model
    .toLowerCase()
    .replace(/^ft:|^.*\//, '')
    .replace(/^([\w-]+\.)?anthropic\./, '');
  if (!name.startsWith('claude')) return name.replace(/:.*/, '');
  // OpenRouter puts the version first, as Anthropic did up to Claude 3.7.
  return name.replace(/[.@]/g, '-').replace(/^claude-([4-9](?:-\d)?)-([a-z]+)/, 'claude-$2-$1');
}

export function familyOf(model: string): Family {
  const plain = plainName(model);
  const family = families.find(({ match }) => match.test(plain)) ?? otherFamily;
  if (family.rules.maker === 'anthropic' && !claudeName.test(plain))
    return { ...family, recorded: undefined, isLookAlike: true };
  return family.rules.maker === 'openai' && family.recorded && !openAiName.test(plain) ? otherFamily : family;
}

/** Others name their models after OpenAI's. Only a name made of OpenAI's own words and dates is taken for one. */
const openAiName = /^[^-]+(-([\d.]+[ok]?|mini|nano|turbo|pro|preview|latest|vision|codex|max|sol|luna|terra))*$/;

/** The same for Claude, whose rules are still the best guess for a name with other words in it. */
const claudeName = /^claude(-(v?\d+|opus|sonnet|haiku|fable|latest))*(:\w+)?$/;

import type { Item } from '../../formats/reading';
import type { Family } from '../../models/billing';
import type { Request } from '../../request/request';

/** What one piece of a request is billed for. */
export interface Charge {
  readonly item: Item;
  readonly role?: string;
  /** As the provider renders it. It is tokenised whole. */
  readonly text?: string;
  /** Given where the count is not simply that of `text`. */
  readonly tokens?: number;
  /** Tokens that the start of `text` shares with the text before it, which pays for them. */
  readonly savedAtJoin?: number;
  /** Set when the provider bills for more than can be counted here. */
  readonly uncounted?: boolean;
}

export interface Framing {
  readonly key: string;
  readonly label: string;
  readonly explanation: string;
  readonly tokens: number;
}

/** A reason why the count may miss the bill, and by how many tokens. */
export interface Doubt {
  readonly reason: string;
  readonly under: number;
  readonly over: number;
}

export const doubt = (reason: string, under: number, over = under): Doubt => ({ reason, under, over });

export interface Bill {
  /** In the order in which the provider reads them. */
  readonly charges: readonly Charge[];
  readonly framing: readonly Framing[];
  readonly doubts: readonly Doubt[];
  /** What the model probably reads for its tools. */
  readonly toolText: string;
}

export interface Counting {
  readonly model: string;
  readonly family: Family;
  readonly format: Request['format'];
  /** Empty for a request from a file. */
  readonly url: string;
  readonly count: (text: string) => number;
  /** What the sealed reasoning at a path was billed when it was written, if it is ours. */
  readonly billedReasoning: (path: string) => number | undefined;
}

const framingLabels = {
  messages: 'Message markers',
  reply: 'Start of the reply',
  tools: 'Tool preamble',
  choice: 'Tool choice',
  calls: 'Tool call markers',
  format: 'Response format preamble',
  thinking: 'Thinking preamble',
  budget: 'Task budget',
  signatures: 'Thought signatures',
};

export type FramingName = keyof typeof framingLabels;

const explanations: typeof framingLabels = {
  messages: 'The provider wraps each message in markers that name its role.',
  reply: 'The provider opens the prompt, and ends it by starting the model’s turn.',
  tools: 'The provider introduces the tools once, however many there are. It goes when the last tool does.',
  choice: 'The provider tells the model that it must call a tool.',
  calls: 'The provider wraps each tool call and each result in markers.',
  format: 'The provider introduces the schema that the reply must follow.',
  thinking: 'The provider tells the model that it may think.',
  budget: 'The provider tells the model how many tokens are left for its task.',
  signatures: 'Gemini reads again the thinking that each signature holds.',
};

export const framingKey = (name: FramingName): string => `framing/${name}`;

export function framingRows(tokens: Partial<Record<FramingName, number>>): Framing[] {
  return (Object.keys(framingLabels) as FramingName[])
    .map((key) => ({
      key: framingKey(key),
      label: framingLabels[key],
      explanation: explanations[key],
      tokens: tokens[key] ?? 0,
    }))
    .filter((row) => row.tokens !== 0);
}

export const sum = <T>(items: readonly T[], of: (item: T) => number): number =>
  items.reduce((total, item) => total + of(item), 0);

/** What a request tells of the conversation that it is part of. */
import * as z from 'zod';
import { isMadeUpCallId } from '../formats/call-ids';
import { formatAt } from '../formats/formats';
import { labelledItems, type LabelledItem } from '../request/labels';
import { excerpt } from '../request/part';
import { readBody } from '../request/read';
import { markOf, type Request } from '../request/request';
import { agentSections, clientOf, type Client } from './agents/agents';

/** What a turn of the model is known by when it comes again. */
export const turnSignatureSchema = z.object({
  /** A mark of what it said and called. */
  signature: z.string(),
  /** False for one so short, such as "Done.", that it may be any chat's. */
  isTelling: z.boolean(),
  /** The mark of what stands before it. */
  follows: z.string().optional(),
});
export type TurnSignature = Readonly<z.infer<typeof turnSignatureSchema>>;

/** What a conversation is known by. None of it is text of the request, so it may be stored. */
export const traitsSchema = z.object({
  client: z.object({ name: z.string() }),
  /** Absent for a client that names no session. */
  session: z.string().optional(),
  /** The session that the client names, and for a sub-agent its parent's. */
  family: z.array(z.string()).readonly(),
  aside: z.enum(['sub-agent', 'side request']).optional(),
  /** A mark of the system text, without the words that change by themselves. */
  systemMark: z.string(),
  /** A mark for each thing said, called or returned. A later round starts with those of an earlier one. */
  marks: z.array(z.string()).readonly(),
  lastModelTurn: turnSignatureSchema.optional(),
});
export type Traits = Readonly<z.infer<typeof traitsSchema>>;

export interface Conversation extends Traits {
  readonly client: Client;
  /** The id of the reply that it follows, where the server holds the turns so far. */
  readonly afterReply?: string;
  readonly systemText: string;
  readonly answersCalls: boolean;
  readonly question: string;
  readonly model: string;
  readonly maxOutputTokens?: number;
  readonly window?: number;
  readonly streams: boolean;
}

const shortestTellingTurn = 40;

/** It stays the same when a client writes the turn out again. A turn that says and calls nothing has none. */
export function modelTurnOf(
  outputs: readonly { kind: string; text?: string; callId?: string; name?: string }[],
  follows: string | undefined,
): TurnSignature | undefined {
  const texts = outputs.flatMap(({ kind, text = '' }) => (kind === 'text' ? text.replace(/\s+/g, '') : []));
  const calls = outputs.flatMap(({ kind, callId = '', name }) =>
    kind === 'call' ? ` ${isMadeUpCallId(callId) ? '' : callId} ${name}` : [],
  );
  const whole = texts.join('') + calls.join('');
  return whole ? { signature: markOf(whole), isTelling: whole.length >= shortestTellingTurn, follows } : undefined;
}

/** A date, a time or a nonce has a digit in it, or is the name of a day. */
export const withoutChangingWords = (text: string): string =>
  text.replace(/[A-Za-z\d][\w-]*/g, (word) => (/\d|^(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day$/.test(word) ? '' : word));

export function conversationOf(request: Request): Conversation {
  const { headers, url } = request;
  const { model, reading } = readBody(request);
  const parts = labelledItems(reading, request.labels, agentSections);
  const systemTexts = parts.flatMap(({ message, text }) =>
    message?.role === 'system' || message?.role === 'developer' ? text : [],
  );
  const client = clientOf(headers['user-agent'] ?? '', parts.find(({ label }) => label.layer === 'system')?.text);
  const said = parts.filter(
    ({ label, item }) => ['conversation', 'message', 'toolResults'].includes(label.layer) && item.kind !== 'reasoning',
  );
  const marks = said.map(({ text }) => markOf(text));
  const session = headers[client.sessionHeader ?? ''] ?? reading.storedTurns?.conversation;
  const subAgent = headers[client.subAgentHeader ?? ''];
  // An agent always has tools, except when it asks for a title or a summary.
  const isSideRequest = isSideUrl(url) || (client.isAgent && !reading.tools.length);
  const isModel = ({ message }: LabelledItem) => message?.role === 'assistant';
  const end = said.findLastIndex(isModel) + 1;
  const start = said.findLastIndex((part, index) => index < end && !isModel(part)) + 1;
  const systemText = systemTexts.join('\n');
  return {
    client,
    session: session && [session, subAgent].join(' '),
    family: [session ?? [], headers[client.parentSessionHeader ?? ''] ?? []].flat(),
    afterReply: reading.storedTurns?.afterReply,
    aside: subAgent ? 'sub-agent' : isSideRequest ? 'side request' : undefined,
    systemText,
    systemMark: markOf(withoutChangingWords(systemText)),
    marks,
    lastModelTurn: modelTurnOf(
      said.slice(start, end).map(({ item }) => item),
      marks[start - 1],
    ),
    answersCalls: said.at(-1)?.item.kind === 'result',
    question:
      said.find(({ message, item }) => message?.role === 'user' && item.kind === 'text')?.text.slice(0, 4000) ?? '',
    model,
    maxOutputTokens: reading.outputLimit,
    window: reading.window,
    streams: reading.streams === true,
  };
}

/** Whether a URL takes a whole prompt for something that is no round, such as a count. */
export const isSideUrl = (url: string): boolean => formatAt(url)?.isSidePath === true;

export const titleFor = ({ client, aside, question }: Conversation): string =>
  `${client.name}${aside ? `, ${aside}` : ''}: ${excerpt(question) || 'no message'}`;

/** What a request tells of the conversation that it is part of. */
import { formatAt } from '../formats/formats';
import { labelledItems, type LabelledItem } from '../request/labels';
import { excerpt } from '../request/part';
import { readBody } from '../request/read';
import { markOf, type Request } from '../request/request';
import { agentSections, clientOf, type Client } from './agents/agents';

/** What a turn of the model is known by when it comes again. */
export interface ModelTurnSignature {
  readonly signature: string;
  /** The mark of what stands before it. */
  readonly follows?: string;
}

export interface Conversation {
  readonly client: Client;
  /** Absent for a client that names no session. */
  readonly session?: string;
  /** The id of the reply that it follows, where the server holds the turns so far. */
  readonly afterReply?: string;
  readonly aside?: 'sub-agent' | 'side request';
  readonly systemText: string;
  /** A mark for each thing said, called or returned. A later round starts with those of an earlier one. */
  readonly marks: readonly string[];
  readonly lastModelTurn?: ModelTurnSignature;
  readonly answersCalls: boolean;
  readonly question: string;
  readonly model: string;
  readonly maxOutputTokens?: number;
  readonly streams: boolean;
}

/** What a model said and called, in a form that stays the same when a client writes it out again. */
export function signatureOf(
  outputs: readonly { kind: string; text?: string; callId?: string; name?: string }[],
): string {
  const texts = outputs.flatMap(({ kind, text = '' }) => (kind === 'text' ? text.replace(/\s+/g, '') : []));
  const calls = outputs.flatMap(({ kind, callId, name }) => (kind === 'call' ? ` ${callId} ${name}` : []));
  return texts.join('') + calls.join('');
}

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
  return {
    client,
    session: session && [session, subAgent].join(' '),
    afterReply: reading.storedTurns?.afterReply,
    aside: subAgent ? 'sub-agent' : isSideRequest ? 'side request' : undefined,
    systemText: systemTexts.join('\n'),
    marks,
    lastModelTurn: end
      ? { signature: signatureOf(said.slice(start, end).map(({ item }) => item)), follows: marks[start - 1] }
      : undefined,
    answersCalls: said.at(-1)?.item.kind === 'result',
    question:
      said.find(({ message, item }) => message?.role === 'user' && item.kind === 'text')?.text.slice(0, 4000) ?? '',
    model,
    maxOutputTokens: reading.outputLimit,
    streams: reading.streams === true,
  };
}

/** Whether a URL takes a whole prompt for something that is no round, such as a count. */
export const isSideUrl = (url: string): boolean => formatAt(url.replace(/\?.*/, ''))?.isSidePath === true;

export const titleFor = ({ client, aside, question }: Conversation): string =>
  `${client.name}${aside ? `, ${aside}` : ''}: ${excerpt(question) || 'no message'}`;

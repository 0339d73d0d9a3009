/** Which conversation a request belongs to, as far as it tells. */
import { readBody } from '../formats/formats';
import { labelledParts } from '../request/labels';
import { excerpt } from '../request/part';
import { digestOf, type Request } from '../request/request';
import { remembered } from '../tokens/remembered';
import { clientOf, clients, type Client } from './agents/agents';

export interface Conversation {
  readonly client: Omit<Client, 'signature'>;
  /** Absent for a client that names none. */
  readonly id?: string;
  readonly aside?: 'sub-agent' | 'side request';
  /** A digest for each thing said, called or returned. A later round starts with those of an earlier one. */
  readonly marks: readonly string[];
  /** Whether the server holds the turns before these. */
  readonly continues: boolean;
  readonly answersCalls: boolean;
  readonly question: string;
  readonly model: string;
  readonly maxOutputTokens?: number;
  readonly streams: boolean;
}

/** Paths below a format's own that carry a whole prompt, and are no round. */
export const sidePath = /\/(count_tokens|input_tokens|compact)(?=$|\?)/;

export const markOf = remembered((text) => digestOf(text).slice(0, 16));

export function conversationOf({ format, body, headers, url }: Request): Conversation {
  const { model, reading, json } = readBody({ format, body });
  const parts = labelledParts(reading);
  const client = clientOf(headers['user-agent'] ?? '', parts.find(({ label }) => label.layer === 'system')?.text);
  const said = parts.filter(
    ({ label, item }) => ['conversation', 'message', 'toolResults'].includes(label.layer) && item.kind !== 'reasoning',
  );
  const [named, agent] = [client.conversation, client.subAgent].map((header) => headers[header ?? '']);
  // An agent always has tools, except when it asks for a title or a summary.
  const isAgent = clients.some(({ name }) => name === client.name);
  const aside = agent
    ? 'sub-agent'
    : sidePath.test(url) || (isAgent && !reading.tools.length)
      ? 'side request'
      : undefined;
  return {
    client,
    id: named && [named, agent].join(' '),
    aside,
    marks: said.map(({ text }) => markOf(text)),
    continues: reading.unseen.some(({ path }) => path === 'previous_response_id' || path === 'conversation'),
    answersCalls: said.at(-1)?.item.kind === 'result',
    question: said.find(({ role, item }) => role === 'user' && item.kind === 'text')?.text.slice(0, 4000) ?? '',
    model,
    maxOutputTokens: reading.outputLimit,
    streams: json.stream === true,
  };
}

export const titleFor = ({ client, aside, question }: Conversation): string =>
  `${client.name}${aside ? `, ${aside}` : ''}: ${excerpt(question) || 'no message'}`;

/** How surely `next` goes on from `last`: 0 for not at all. The same request again does so only if that had no answer. */
export function continuity(last: Conversation, next: Conversation, answered: boolean): number {
  if (last.client.name !== next.client.name || last.aside !== next.aside) return 0;
  if (last.id ?? next.id) return last.id === next.id ? Infinity : 0;
  if (next.continues) return 1;
  const differs = last.marks.findIndex((mark, index) => mark !== next.marks[index]);
  const grown = next.marks.length > last.marks.length;
  // Some clients shorten old results, or reword the last message, so a shared start is enough.
  if (differs >= 0) return differs >= 2 ? differs : 0;
  return grown || !answered ? last.marks.length + 1 : 0;
}

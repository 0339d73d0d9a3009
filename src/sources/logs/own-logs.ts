/** Our own chats, and those that were captured, as a report reads any agent's. */
import path from 'node:path';
import { objectOf, textOf } from '../../formats/json';
import type { Log, LoggedRound, LogReader, ReadOptions } from './log';
import { fromFirstRows, timeIn } from './rows';

export const ownLogs: LogReader = {
  folders: () => [],
  paths: /\.jsonl$/i,
  chatsIn(file) {
    if (!fromFirstRows(file, 1, ({ type }) => type === 'context-inspector-chat')) return [];
    const captured = fromFirstRows(file, 200, (row) => (row.type === 'request' ? objectOf(row.captured) : undefined));
    const [agent, parent] = [captured?.client, captured?.parent].map((name) => textOf(name) || undefined);
    return [{ id: path.parse(file).name, isOurs: true, agent, parent }];
  },
  titleOf: async ({ file }) => (await import('../../rounds/log/log-file')).readTitle(file),
  roundsOf,
};

async function* roundsOf({ file }: Log, { withText, onSkipped }: ReadOptions): AsyncGenerator<LoggedRound> {
  const chat = await (await import('../../rounds/chat')).Chat.open(file);
  chat.damagedLines.forEach(() => onSkipped('damaged'));
  const { allRounds, sideReplies } = chat.transcript;
  for (const { id, request, reply, outputs, sentAt, byHand, compactions } of allRounds) {
    if (byHand || (!reply?.usage && !outputs.length)) continue;
    // Each request is stored whole, so each is counted whole.
    const prompt = () => ({ setup: request, history: [], lacks: [], request: () => chat.requestOf(request) });
    yield {
      id,
      at: sentAt || 0,
      model: request.model,
      url: request.url,
      usage: reply?.usage,
      afterCompaction: compactions.length > 0,
      outputs,
      prompt: withText ? prompt : undefined,
    };
  }
  for (const { id, at, model, url, reply } of sideReplies)
    if (reply.usage) yield { id, at: timeIn(at), model, url, usage: reply.usage, outputs: [] };
}

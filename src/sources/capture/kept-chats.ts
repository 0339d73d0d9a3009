/**
 * An agent goes on when the window reloads. So a captured chat in which the user has chosen or refused something keeps,
 * in its side file, what is needed to know its next request and to do the same to that.
 */
import { existsSync } from 'node:fs';
import * as z from 'zod';
import { Chat } from '../../rounds/chat';
import { logsWithSideFiles, SideFile } from '../../rounds/log/side-file';
import { pendingChoiceSchema } from '../../rounds/open-chat';
import { turnSignatureSchema, traitsSchema } from '../conversation';
import type { ChatEnd } from '../which-chat';
import { chosenTextsSchema } from './chosen-texts';

export const keptStateSchema = z.object({
  conversation: traitsSchema,
  isAnswered: z.boolean(),
  lastReplies: z.array(turnSignatureSchema).readonly(),
  replyIds: z.array(z.string()),
  sentMarks: z.array(z.string()).readonly(),
  refusedMarks: z.array(z.string()),
  texts: chosenTextsSchema,
  /** Those that the log does not have, and how many more held a secret. */
  choices: z.array(pendingChoiceSchema),
  dropped: z.int(),
});
export type KeptState = z.infer<typeof keptStateSchema>;

/** A chat from before a reload. Its log is not read until a request comes that belongs to it. */
export interface KeptChat {
  readonly file: string;
  readonly sideFile: SideFile<KeptState>;
  readonly state: KeptState;
  readonly end: ChatEnd;
}

/** While a chat is kept, each request must be read before it goes, so none is kept for ever. */
const keptMilliseconds = 7 * 24 * 3_600_000;

/** Oldest first. The side files of those that have run out are removed. */
export async function keptChatsIn(directory: string): Promise<KeptChat[]> {
  const chats: KeptChat[] = [];
  for (const { file, changed } of await logsWithSideFiles(directory)) {
    const sideFile = new SideFile(file, keptStateSchema);
    const state = await sideFile.read();
    if (Date.now() - changed > keptMilliseconds) await sideFile.write(() => Promise.resolve(undefined));
    else if (state) chats.push({ file, sideFile, state, end: endOf(state) });
  }
  return chats;
}

function endOf({ conversation, isAnswered, lastReplies, replyIds }: KeptState): ChatEnd {
  return { conversation, state: isAnswered ? 'answered' : 'unanswered', lastReplies, replyIds: new Set(replyIds) };
}

/** A chat whose first request was never sent has no log. */
export const logOf = async ({ file }: KeptChat): Promise<Chat> => (existsSync(file) ? Chat.open(file) : new Chat(file));

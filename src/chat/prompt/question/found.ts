/** What is chosen for one question. It is frozen with the question and travels with it, which keeps the prefix stable. */
import { switchOf, type Choice } from '../../../request/choices';
import type { Snapshot } from '../../../request/part';
import type { Context, Turn, UserTurn } from '../../../rounds/turns';
import { configured } from '../../../workspace/config';
import type { Workspace } from '../../../workspace/workspace';
import type { Embed, Retriever } from '../../retrieval/retriever';
import { chosenConversation, compactionsIn } from '../compacted';
import { messageKey } from '../conversation';
import { memoryFiles, memoryFor } from './memory';
import { passagesFor } from './passages';
import { recallsFor } from './recall';
import { expanded, type Selection } from './saved-prompts';

/** The switches that decide whether a chat's next questions get passages, and notes. */
export const retrievalId = 'retrieval';
export const memoryId = 'memory';
const defaultTokens = 2000;

export interface Finder {
  readonly workspace: Workspace;
  readonly retriever: Retriever;
  readonly count: (texts: readonly string[]) => Promise<number[]>;
  readonly personalMemory?: string;
  readonly selection?: Selection;
  readonly remote?: Embed;
}

interface ChatSoFar {
  readonly context: Context;
  readonly turns: readonly Turn[];
  readonly choices: readonly Choice[];
}

/** These reach the prompt in their own way, or by the user's choice alone. */
const shapesPrompt = /[\\/](\.context-inspector|\.github[\\/]prompts)[\\/]/i;

export async function foundFor(
  message: UserTurn,
  { context, turns, choices }: ChatSoFar,
  finder: Finder,
): Promise<Snapshot[]> {
  const { workspace, retriever, count, remote } = finder;
  const saved = await expanded(workspace, messageKey(message.id), message.text, finder.selection);
  const question = saved?.text ?? message.text;
  if (!question.trim()) return saved ? [saved] : [];
  const conversation = chosenConversation([...turns, message], choices, '');
  // What the user has switched off must not come back, whole or in pieces.
  const sent = conversation.filter(
    ({ leftOut, layer }) =>
      !leftOut || (leftOut.kind === 'switchedOff' && ['documents', 'toolResults', 'memory'].includes(layer)),
  );
  const files = await memoryFiles(workspace, finder.personalMemory);
  const rank = (texts: readonly string[]) => retriever.rankTexts(question, texts, remote);
  const notes = switchOf(choices, memoryId) === false ? [] : await memoryFor(workspace, files, sent, rank);
  const { recall } = compactionsIn(choices, turns).findLast((each) => each.recall) ?? {};
  const recalled = recall ? await recallsFor(message.id, conversation, recall.tokens, { rank, count }) : [];

  const tokens =
    switchOf(choices, retrievalId) === false ? 0 : ((await configured(workspace, 'retrievalTokens')) ?? defaultTokens);
  const rules = new Set(context.parts.map(({ source }) => source?.file));
  const top = Math.ceil(tokens / 150) + 10;
  const hits = tokens ? await retriever.search(question, 3 * top, remote) : [];
  const usable = hits.filter(({ file }) => !rules.has(file) && !shapesPrompt.test(file)).slice(0, top);
  const passages = usable.length ? await passagesFor(workspace, usable, { tokens, count, sent }) : [];
  // A note or passage has the same key for any question, so choices follow it. Only a second listing needs its own.
  const taken = new Set(conversation.map(({ key }) => key));
  const keyed = [...notes, ...passages].map((part) =>
    taken.has(part.key) ? { ...part, key: `${message.id}/${part.key}` } : part,
  );
  return [...recalled, ...keyed, ...(saved ? [saved] : [])];
}

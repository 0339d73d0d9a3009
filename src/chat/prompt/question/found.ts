/** What is chosen for one question. It is frozen with the question and travels with it, which keeps the prefix stable. */
import { switchOf, type Choice } from '../../../request/choices';
import type { Snapshot } from '../../../request/part';
import type { Context, Turn, UserTurn } from '../../../rounds/turns';
import { configured } from '../../../workspace/config';
import type { Workspace } from '../../../workspace/workspace';
import type { Embed, Retriever } from '../../retrieval/retriever';
import { chosenConversation, compactionsIn } from '../compacted';
import { messageKey } from '../conversation';
import { asListings } from './listings';
import { memoryFiles, memoryFor, rankNotes, type RankedNotes } from './memory';
import { passagesFor, readPassages, type ReadPassage } from './passages';
import { recallsFor, withStoredRecalls } from './recall';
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
  readonly turns: readonly Turn[];
  readonly choices: readonly Choice[];
  /** The model that it goes on with, as `originOf` names it. */
  readonly origin: string;
}

/** These reach the prompt in their own way, or by the user's choice alone. */
const shapesPrompt = /[\\/](\.context-inspector|\.github[\\/]prompts)[\\/]/i;

/** What the workspace offers for a question. Finding it is slow, and no switch or edit of a part bears on it. */
export interface Candidates {
  /** The saved prompt that the message names. */
  readonly saved?: Snapshot;
  readonly question: string;
  readonly notes?: RankedNotes;
  readonly passages: readonly ReadPassage[];
  /** The room for passages. */
  readonly tokens: number;
}

export interface Searches {
  readonly notes: boolean;
  readonly passages: boolean;
}

export const searchesOf = (choices: readonly Choice[]): Searches => ({
  notes: switchOf(choices, memoryId) ?? true,
  passages: switchOf(choices, retrievalId) ?? true,
});

export async function candidatesFor(
  message: UserTurn,
  context: Context,
  searches: Searches,
  { workspace, retriever, count, remote, selection, personalMemory }: Finder,
): Promise<Candidates> {
  const saved = await expanded(workspace, messageKey(message.id), message.text, selection);
  const question = saved?.text ?? message.text;
  if (!question.trim()) return { saved, question, passages: [], tokens: 0 };
  const rank = (texts: readonly string[]) => retriever.rankTexts(question, texts, remote);
  const notes = searches.notes
    ? await rankNotes(workspace, await memoryFiles(workspace, personalMemory), rank)
    : undefined;
  const tokens = searches.passages ? ((await configured(workspace, 'retrievalTokens')) ?? defaultTokens) : 0;
  const rules = new Set(context.parts.map(({ source }) => source?.file));
  const top = Math.ceil(tokens / 150) + 10;
  const hits = tokens ? await retriever.search(question, 3 * top, remote) : [];
  const usable = hits.filter(({ file }) => !rules.has(file) && !shapesPrompt.test(file)).slice(0, top);
  return { saved, question, notes, tokens, passages: await readPassages(workspace, usable, count) };
}

/** Chooses among the candidates, given what the chat has already. */
export async function foundFor(
  message: UserTurn,
  { saved, question, notes, passages, tokens }: Candidates,
  { turns, choices, origin }: ChatSoFar,
  { retriever, count, remote }: Finder,
): Promise<Snapshot[]> {
  const ownText = saved ? [saved] : [];
  if (!question.trim()) return ownText;
  const conversation = chosenConversation([...turns, message], choices, origin);
  // What the user has switched off must not come back, whole or in pieces.
  const sent = conversation.filter(
    ({ leftOut, layer }) =>
      !leftOut || (leftOut.kind === 'switchedOff' && ['documents', 'toolResults', 'memory'].includes(layer)),
  );
  const rank = (texts: readonly string[]) => retriever.rankTexts(question, texts, remote);
  const compactions = compactionsIn(choices, turns);
  const { recall } = compactions.findLast((each) => each.recall) ?? {};
  const recalled = recall ? await recallsFor(message.id, conversation, recall.tokens, { rank, count }) : [];
  const chosen = [...(notes ? memoryFor(notes, sent) : []), ...passagesFor(passages, tokens, sent)];
  return [...asListings([...recalled, ...chosen], withStoredRecalls(turns, compactions), choices), ...ownText];
}

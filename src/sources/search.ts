/** Finds a text in the rounds of a chat. A later round repeats the earlier ones, so a text counts where it first came. */
import type { Output } from '../formats/content';
import { secretsIn } from '../inspection/secrets/scan';
import { itemsOf, readBody } from '../request/read';
import { maskedMark, redactedText } from '../request/redact';
import type { Request } from '../request/request';
import { Chat } from '../rounds/chat';
import { roundsOf, type Round } from '../rounds/transcript';
import { sharedStart } from '../shared/lists';
import { giveWay } from '../threads/in-turns';
import { literalPattern } from '../workspace/literal-pattern';
import { shownIdOf, type Log, type LoggedPrompt } from './logs/log';
import { readerOf } from './logs/readers';

export interface Hit {
  /** The round's id, and its place in the chat. A request that is not sent yet has no id. */
  readonly round?: string;
  readonly number: number;
  readonly isInReply: boolean;
  /** The match amid its text, on one line and with secrets masked. */
  readonly excerpt: string;
  /** The match with what stands beside it on its line, which tells its part from others. It is not masked, so never show it. */
  readonly context: string;
}

export interface Search {
  readonly text: string;
  readonly most: number;
  /** Values that are known to be secret. */
  readonly secrets: readonly string[];
}

interface SearchedRound extends Pick<Hit, 'round' | 'number'> {
  /** It may leave out what an earlier round had, and is absent if there is nothing else. */
  readonly request?: Request;
  readonly outputs: readonly Output[];
}

/** Letter case does not count. */
export const patternFor = (text: string): RegExp => new RegExp(literalPattern(text), 'i');

function textsOf({ request, outputs }: SearchedRound): { whole: string; isInReply: boolean }[] {
  const items = request ? itemsOf(readBody(request).reading) : [];
  // An image or a block that we cannot read may be encoded, and then has every short word in it by chance.
  const sent = items.flatMap(({ item }) => (item.kind === 'image' || item.kind === 'opaque' ? [] : item.text));
  const said = outputs.map((output) =>
    output.kind === 'call' ? output.arguments : 'text' in output ? output.text : '',
  );
  return [...sent.map((whole) => ({ whole, isInReply: false })), ...said.map((whole) => ({ whole, isInReply: true }))];
}

async function hitsAmong(rounds: AsyncIterable<SearchedRound>, { text, most, secrets }: Search): Promise<Hit[]> {
  const pattern = patternFor(text);
  const seen = new Set<string>();
  const hits: Hit[] = [];
  for await (const searched of rounds) {
    for (const { whole, isInReply } of textsOf(searched)) {
      if (seen.has(whole) || !pattern.test(whole)) continue;
      seen.add(whole);
      const { round, number } = searched;
      const excerpt = await excerptOf(whole, pattern, secrets);
      hits.push({ round, number, isInReply, excerpt, context: contextOf(whole, pattern, text.length) });
      if (hits.length >= most) return hits;
    }
  }
  return hits;
}

function contextOf(whole: string, pattern: RegExp, length: number): string {
  const at = whole.search(pattern);
  const before = whole.slice(Math.max(0, at - 40), at).replace(/^.*\n/s, '');
  return before + whole.slice(at, at + length + 40).replace(/\n.*/s, '');
}

/** Enough to hold the whole of a secret that reaches into an excerpt. */
const scannedCharacters = 4000;

async function excerptOf(whole: string, pattern: RegExp, known: readonly string[]): Promise<string> {
  const at = whole.search(pattern);
  const around = whole.slice(Math.max(0, at - scannedCharacters), at + scannedCharacters);
  const masked = redactedText(around, await secretsIn([around], known), maskedMark);
  // The match itself may have been masked.
  const start = Math.max(0, (pattern.test(masked) ? masked.search(pattern) : masked.indexOf(maskedMark)) - 30);
  return (start ? '…' : '') + masked.slice(start, start + 160).replace(/\s+/g, ' ');
}

/**
 * Our log has a body as what is new in it, and runs that are copied from earlier ones. So a round need be put together
 * only if what is new could have the text. That is still JSON, so a word of the text is looked for, which has no escapes.
 */
async function* roundsOfChat(chat: Chat, text: string, unsent?: Request): AsyncGenerator<SearchedRound> {
  const [longestWord = ''] = text.split(/\W+/).sort((a, b) => b.length - a.length);
  const word = patternFor(longestWord);
  const searched = new Set<string>();
  const mayHaveText = ({ id, request }: Round) =>
    chat.isUnstored(id) ||
    request.body.some((piece) => (typeof piece === 'string' ? word.test(piece) : !searched.has(piece[0])));
  const rounds = roundsOf(chat.transcript);
  for (const round of rounds) {
    const { id, outputs, isCarried } = round;
    // A damaged round costs only itself. The inspector says what is wrong with it.
    const request =
      !isCarried && mayHaveText(round) ? await chat.loadRequest(round.request).catch(() => undefined) : undefined;
    searched.add(id);
    yield { round: id, number: round.round, request, outputs };
    // The chat on the screen is searched on the host's thread, which also carries the proxy's traffic.
    await giveWay();
  }
  if (unsent) yield { number: rounds.length + 1, request: unsent, outputs: [] };
}

/** Only what each request adds is written out, which keeps the time in proportion to the log. */
async function* roundsOfLog(log: Log): AsyncGenerator<SearchedRound> {
  const ids = new Set<string>();
  let last: LoggedPrompt | undefined;
  for await (const logged of readerOf(log).roundsOf(log, { withText: true, onSkipped: () => undefined })) {
    if (ids.has(logged.id)) continue;
    ids.add(logged.id);
    const prompt = logged.prompt?.();
    const known = last && prompt && last.setup === prompt.setup ? sharedStart(last.history, prompt.history) : 0;
    const request = prompt?.request(known || undefined);
    yield { round: shownIdOf(log, logged), number: ids.size, request, outputs: logged.outputs };
    last = prompt;
  }
}

/** `unsent` is the draft or the held request that follows its rounds. */
export const searchChat = (chat: Chat, search: Search, unsent?: Request): Promise<Hit[]> =>
  hitsAmong(roundsOfChat(chat, search.text, unsent), search);

export async function searchLog(log: Log, search: Search): Promise<Hit[]> {
  return log.isOurs ? searchChat(await Chat.open(log.file), search) : hitsAmong(roundsOfLog(log), search);
}

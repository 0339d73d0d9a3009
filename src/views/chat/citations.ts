/** Which of a reply's citations name something that the model was never shown. */
import { linesRead, resultKey } from '../../chat/prompt/conversation';
import { groundingKey } from '../../chat/prompt/grounding';
import type { Lines } from '../../request/part';
import type { Chat } from '../../rounds/chat';
import type { Round } from '../../rounds/transcript';

/** Looser than what the chat draws as a link. Only links are marked, so what it finds beyond them does no harm. */
const citation = /(?<![\p{L}\p{N}_@./-])([\p{L}\p{N}_@./-]{1,300}\.[a-z]{1,8})\b(?:(?::|#L)(\d+)(?:[-–]L?(\d+))?)?/giu;

const known = new WeakMap<NonNullable<Round['reply']>, string[]>();

/** A path with no lines counts as a citation only when the model was told to answer from the documents. */
export function unsentCitations(chat: Chat, round: Round): string[] {
  if (!round.reply) return [];
  const unsent = known.get(round.reply) ?? find(chat, round);
  known.set(round.reply, unsent);
  return unsent;
}

function find(chat: Chat, round: Round): string[] {
  const cited = round.outputs.flatMap((output) => (output.kind === 'text' ? [...output.text.matchAll(citation)] : []));
  if (!cited.length) return [];
  const labels = sentLabels(chat, round);
  if (!labels) return [];
  const ids = new Set(labels.map(({ key }) => key));
  const results = chat.transcript.allRounds.flatMap(({ id, results }) =>
    [...results].flatMap(([index, result]) => (ids.has(resultKey(id, index)) ? [result] : [])),
  );
  const wasSent = (path: string, line: number | undefined) => {
    const isIt = (file: string) => `/${file.replaceAll('\\', '/')}`.endsWith(`/${path}`) || file.endsWith(` ${path}`);
    const holds = (sent: Lines | undefined) => !line || !sent || (sent[0] <= line && sent[1] >= line);
    return (
      labels.some(
        ({ source, trimmed }) =>
          source && (isIt(source.file) || isIt(source.path)) && holds(trimmed?.kept ?? source.lines),
      ) ||
      results.some(({ text, saw, change, quoted }) => {
        if (quoted) return quoted.some((each) => isIt(each.file) && holds(each.lines));
        if (saw && isIt(saw.file)) return change !== undefined || holds(linesRead(text));
        return text.includes(line ? `${path}:` : path);
      })
    );
  };
  // A diff and the Problems list name files in their text, and have no file of their own.
  if (labels.some(({ layer, source }) => layer === 'documents' && !source)) return [];
  return cited.flatMap(([whole, path = '', first, last = first]) => {
    const ends = first ? [Number(first), Number(last)] : ids.has(groundingKey) ? [undefined] : [];
    return ends.every((line) => wasSent(path.replace(/^\.\//, ''), line)) ? [] : [whole];
  });
}

/** Nothing if the log's copy of the request is damaged, which the inspector reports. */
function sentLabels(chat: Chat, round: Round) {
  try {
    return chat.requestOf(round.request).labels.filter(({ leftOut }) => !leftOut);
  } catch {
    return undefined;
  }
}

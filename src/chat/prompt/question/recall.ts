/** Exchanges that a compaction keeps outside the prompt come back with the questions that are close to them. */
import type { Compaction } from '../../../request/choices';
import { asSpare, because, excerpt, type Part, type Snapshot } from '../../../request/part';
import type { Turn } from '../../../rounds/turns';
import type { Hit } from '../../retrieval/rank';
import { hashOf } from '../../retrieval/words';
import { matchOf, whyTooWeak } from './passages';

/** What was said in each exchange that is kept outside, by the id of its question. Tool results do not come back. */
function archiveOf(parts: readonly Part[]): Map<string, { said: string[]; text: string }> {
  const archive = new Map<string, { said: string[]; text: string }>();
  for (const { compacted, layer, from, content } of parts) {
    if (
      compacted !== 'retrieve' ||
      layer !== 'conversation' ||
      !from ||
      (content.kind !== 'user' && content.kind !== 'text')
    )
      continue;
    const { said, text } = archive.get(from.exchange) ?? { said: [], text: 'From earlier in this chat:' };
    archive.set(from.exchange, {
      said: [...said, content.text],
      text: `${text}\n${content.kind === 'user' ? 'User' : 'Assistant'}: ${content.text}`,
    });
  }
  return archive;
}

export function withRecalledText(parts: readonly Part[]): readonly Part[] {
  if (!parts.some(({ recalls }) => recalls !== undefined)) return parts;
  const archive = archiveOf(parts);
  return parts.flatMap((part) => {
    if (part.recalls === undefined) return part;
    const { text } = archive.get(part.recalls) ?? {};
    if (text === undefined) return [];
    return part.edited ? part : { ...part, content: { kind: 'user', text } };
  });
}

/** A question that was open when a compaction was made gets its exchanges from that compaction. */
export function withStoredRecalls(turns: readonly Turn[], compactions: readonly Compaction[]): Turn[] {
  return turns.map((turn) => {
    const { recall } = compactions.findLast((each) => each.recall?.question === turn.id) ?? {};
    if (turn.kind !== 'user' || !recall || recall.digest !== hashOf(turn.text)) return turn;
    return { ...turn, found: [...recall.found, ...(turn.found ?? []).filter(({ recalls }) => recalls === undefined)] };
  });
}

export interface Recaller {
  readonly rank: (texts: readonly string[]) => Promise<Hit[]>;
  readonly count: (texts: readonly string[]) => Promise<number[]>;
}

/** Every exchange that is kept outside, best first and with its score. Those that fit the question and the room are in. */
export async function recallsFor(
  question: string,
  parts: readonly Part[],
  tokens: number,
  { rank, count }: Recaller,
): Promise<Snapshot[]> {
  const archive = [...archiveOf(parts)].filter(([exchange]) => exchange !== question);
  if (!archive.length) return [];
  const [hits, sizes] = await Promise.all([
    rank(archive.map(([, { said }]) => said.join('\n'))),
    count(archive.map(([, { text }]) => text)),
  ]);
  const hitOf = new Map(hits.map((hit) => [Number(hit.file), hit]));
  const back = new Set(parts.flatMap((part) => (!part.leftOut && part.from?.step !== question ? [part.recalls] : [])));
  const best = hits.find(({ fits }) => fits)?.score ?? 0;
  let left = tokens;
  return archive
    .map(([recalls, { said }], index) => ({
      recalls,
      label: excerpt(said[0] ?? ''),
      hit: hitOf.get(index),
      size: sizes[index] ?? 0,
    }))
    .sort((a, b) => (b.hit?.score ?? 0) - (a.hit?.score ?? 0))
    .map(({ recalls, label, hit, size }) => {
      const match = hit ? matchOf(hit) : { score: 0, words: 0, matched: [] };
      const part: Snapshot = {
        key: `${question}/recall/${recalls}`,
        layer: 'conversation',
        author: 'retrieval',
        label: `Earlier: ${label}`,
        recalls,
        match,
        text: '',
      };
      if (back.has(recalls)) return { ...part, leftOut: because('it is in the prompt already') };
      const weakness = hit ? whyTooWeak(hit, best) : 'it matches none of the question’s words';
      if (weakness) return asSpare(part, weakness);
      if (size > left) return asSpare(part, 'there is no room for it');
      left -= size;
      return part;
    });
}

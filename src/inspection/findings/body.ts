import type { JsonObject } from '../../formats/json';
import { stringsIn } from '../../request/redact';
import { arrivalsIn } from '../arrival';
import type { Attributed } from '../attribute';
import { secretsByText } from '../secrets/scan';
import type { Body, Known, Piece } from './rule';

const promptFields = ['messages', 'input', 'system', 'instructions', 'tools', 'functions'];

/** Gathers what several rules ask of a body. */
export async function examine(
  attributed: readonly Attributed[],
  json: JsonObject,
  known: Known,
): Promise<Pick<Body, 'pieces' | 'straySecrets' | 'replies' | 'orders' | 'arrivals'>> {
  const stray = Object.entries(json).flatMap(([field, value]) =>
    promptFields.includes(field) ? [] : stringsIn(value),
  );
  const secrets = await secretsByText([...attributed.map(({ part }) => part.text), ...stray], known.secrets);
  const pieces = attributed.map(({ part, item }, index): Piece => ({ item, secrets: secrets[index] ?? [], ...part }));
  const isReply = (piece: Piece | undefined) => piece?.role === 'assistant' && piece.layer === 'conversation';
  return {
    pieces,
    straySecrets: secrets.slice(pieces.length).flat(),
    replies: pieces.filter((piece, index) => isReply(piece) && !isReply(pieces[index - 1])).length,
    orders: known.orders,
    arrivals: arrivalsIn(
      [
        ...new Set(
          pieces.flatMap(({ item, role, layer }) =>
            layer === 'instructions' || (item.kind === 'text' && role !== 'assistant') ? item.text : [],
          ),
        ),
      ],
      known.instructions ?? [],
    ),
  };
}

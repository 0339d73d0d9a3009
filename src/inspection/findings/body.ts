import type { JsonObject } from '../../formats/json';
import { stringsIn } from '../../request/redact';
import { arrivalsIn } from '../arrival';
import type { Attributed } from '../attribute';
import { isReply } from '../inspection';
import { secretsByText } from '../secrets/scan';
import type { Body, ExaminedPart, Known } from './rule';

/** Gathers what several rules ask of a body. */
export async function factsForRules(
  attributed: readonly Attributed[],
  json: JsonObject,
  promptFields: readonly string[],
  known: Known,
): Promise<Pick<Body, 'parts' | 'straySecrets' | 'replies' | 'orders' | 'isOurs' | 'arrivals'>> {
  const stray = Object.entries(json).flatMap(([field, value]) =>
    promptFields.includes(field) ? [] : stringsIn(value),
  );
  const secrets = await secretsByText(attributed.map(({ part }) => part.text).concat(stray), known.secrets);
  const parts = attributed.map(({ part, item }, index): ExaminedPart => {
    const { key, layer, label, author, source, server, group, pinned, edited, trimmed } = part;
    const { text, tokens, role, path, tool } = part;
    return {
      key,
      layer,
      label,
      author,
      source,
      server,
      group,
      pinned,
      edited,
      trimmed,
      text,
      tokens,
      role,
      path,
      tool,
      item,
      secrets: secrets[index] ?? [],
    };
  });
  return {
    parts,
    straySecrets: secrets.slice(parts.length).flat(),
    replies: parts.filter((part, index) => isReply(part) && !isReply(parts[index - 1])).length,
    orders: known.orders,
    isOurs: known.isOurs,
    arrivals: known.instructions ? arrivalsIn(writtenTexts(parts), known.instructions) : [],
  };
}

/** The whole texts in which an instruction file may have been put, or read by a tool. */
function writtenTexts(parts: readonly ExaminedPart[]): string[] {
  const written = parts.filter(
    ({ item, role, layer }) =>
      layer === 'instructions' || item.kind === 'result' || (item.kind === 'text' && role !== 'assistant'),
  );
  return Array.from(new Set(written.map(({ item }) => item)), ({ text }) => text);
}

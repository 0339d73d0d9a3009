import { anthropicMessages } from './anthropic-messages/format';
import { likelihoods, type Format } from './format';
import type { JsonObject } from './json';
import { openAiChat } from './openai-chat/format';
import { openAiResponses } from './openai-responses/format';

/** Where two formats are as likely for a body, the earlier one is taken. */
export const formats = {
  'openai-chat': openAiChat,
  'openai-responses': openAiResponses,
  'anthropic-messages': anthropicMessages,
};
export type FormatId = keyof typeof formats;
export const formatIds = Object.keys(formats) as [FormatId, ...FormatId[]];

/** A body in no known format can be shown, but neither changed nor answered. */
export const formatOf = (id: FormatId | 'unknown'): Format | undefined => (id === 'unknown' ? undefined : formats[id]);

export function detectFormat(body: JsonObject): FormatId | undefined {
  const ranks = formatIds.map((id) => likelihoods.indexOf(formats[id].detect(body)));
  const best = Math.max(...ranks);
  return likelihoods[best] === 'impossible' ? undefined : formatIds[ranks.indexOf(best)];
}

/** The format that is spoken at a URL's path, and whether the path is one of its side paths. */
export function formatAt(path: string): { id: FormatId; isSidePath: boolean } | undefined {
  for (const id of formatIds) {
    const format = formats[id];
    if (path.endsWith(format.path)) return { id, isSidePath: false };
    if (format.sidePaths.some((side) => path.endsWith(format.path + side))) return { id, isSidePath: true };
  }
  return undefined;
}

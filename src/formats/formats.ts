import { anthropicMessages } from './anthropic-messages/format';
import { bedrockConverse } from './bedrock-converse/format';
import { likelihoods, type Format, type Route } from './format';
import { gemini } from './gemini/format';
import type { JsonObject } from './json';
import { ollamaChat } from './ollama-chat/format';
import { openAiChat } from './openai-chat/format';
import { openAiResponses } from './openai-responses/format';
import { vsCodeLm } from './vscode-lm/format';

/** Where two formats are as likely for a body, the earlier one is taken. */
const overHttp = {
  'openai-chat': openAiChat,
  'openai-responses': openAiResponses,
  'anthropic-messages': anthropicMessages,
  gemini,
  'bedrock-converse': bedrockConverse,
  'ollama-chat': ollamaChat,
};

export const formats = { ...overHttp, 'vscode-lm': vsCodeLm };
export type FormatId = keyof typeof formats;
/** A request in this format is handed to VS Code, which sends it to a model that another extension offers. */
export const editorFormatId = 'vscode-lm' satisfies FormatId;
/** Those that a server speaks. */
export const formatIds = Object.keys(overHttp) as [FormatId, ...FormatId[]];
export const allFormatIds = Object.keys(formats) as [FormatId, ...FormatId[]];

/** A body in no known format can be shown, but neither changed nor answered. */
export const formatOf = (id: FormatId | 'unknown'): Format | undefined => (id === 'unknown' ? undefined : formats[id]);

export function detectFormat(body: JsonObject): FormatId | undefined {
  const ranks = allFormatIds.map((id) => likelihoods.indexOf(formats[id].detect(body)));
  const best = Math.max(...ranks);
  return likelihoods[best] === 'impossible' ? undefined : allFormatIds[ranks.indexOf(best)];
}

/** The format that is spoken at a URL or a path, and what the path says of the request. */
export function formatAt(url: string): (Route & { id: FormatId }) | undefined {
  const path = url.replace(/\?.*/s, '');
  for (const id of formatIds) {
    const route = formats[id].routeAt(path);
    if (route) return { ...route, id };
  }
  return undefined;
}

import type { Chat } from '../history/chat';
import type { Entry } from '../history/entries';
import type { Analyst } from '../inspection/analyst';
import { editableText } from '../prompt/choices';
import { excerpt, withheldText, type Prompt } from '../prompt/part';
import type { Request } from '../wire/request';

/**
 * Approval writes all that the chat holds, but the user approved only what is in the request. A held text with a
 * secret that was edited away or switched off is replaced, in the chat and in the labels of the request to log.
 */
export async function withholdUnsentSecrets(
  chat: Chat,
  prompt: Prompt,
  request: Request,
  analyst: Analyst,
): Promise<Request> {
  const sent = new Set(prompt.map((part) => !part.leftOut && editableText(part.content)));
  const unsent = new Set<string>();
  for (const entry of chat.heldEntries) {
    withTexts(entry, (text) => {
      if (!sent.has(text)) unsent.add(text);
      return text;
    });
  }
  const secrets = new Set<string>();
  for (const text of unsent)
    if ((await analyst.holdsSecret(text)) && ![...sent].some((each) => each && each.includes(text))) secrets.add(text);
  if (!secrets.size) return request;
  chat.amendHeld((entry) => withTexts(entry, (text) => (secrets.has(text) ? withheldText : text)));
  const excerpts = new Set([...secrets].map((text) => excerpt(text)));
  return {
    ...request,
    labels: request.labels.map((each) => (excerpts.has(each.label) ? { ...each, label: 'Your message' } : each)),
  };
}

function withTexts(entry: Entry, change: (text: string) => string): Entry {
  const changed = <T extends { text?: string }>(each: T): T =>
    each.text ? { ...each, text: change(each.text) } : each;
  switch (entry.type) {
    case 'message':
      return { ...changed(entry), documents: entry.documents.map(changed), found: entry.found?.map(changed) };
    case 'result': {
      // Without the text that it removed, a write cannot be undone from the chat.
      const removed = entry.change?.removed;
      return { ...changed(entry), change: removed && change(removed) !== removed ? undefined : entry.change };
    }
    case 'refresh':
      return { ...entry, documents: entry.documents.map(changed) };
    case 'context':
      return { ...entry, context: { ...entry.context, parts: entry.context.parts.map(changed) } };
    case 'choice':
      if (entry.choice.kind === 'compact') {
        const { summary, kept } = entry.choice;
        return { ...entry, choice: { ...entry.choice, summary: summary && change(summary), kept: kept.map(change) } };
      }
      return entry.choice.kind === 'edit' ? { ...entry, choice: changed(entry.choice) } : entry;
    default:
      return entry;
  }
}

import type { Chat } from '../../history/chat';
import type { Round, Transcript } from '../../history/transcript';
import { figure } from '../../inspection/inspection';
import { applyChoices } from '../../prompt/choices';
import { conversationParts, messagePartId, resultPartId } from '../../prompt/conversation';
import { fenceFor } from '../../prompt/documents';
import { excerpt, plainText } from '../../prompt/part';
import { marksIn } from '../review-view';

/** Text from anyone stays text: a whole one in a fence that it cannot close, and a short one escaped. */
const block = (text: string, language = 'text') => `${fenceFor(text)}${language}\n${text}\n${fenceFor(text)}`;
const inline = (text: string) => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>#|&!~]/g, '\\$&');

type TextOf = (part: string, original: string) => string;

/** What the user edited away or switched off stays out of an export too. */
function chosenTexts({ turns, choices }: Transcript): TextOf {
  const parts = new Map(
    applyChoices(conversationParts(turns, ''), [...choices.values()]).map((part) => [part.id, part]),
  );
  return (id, original) => {
    const part = parts.get(id);
    if (part?.switchedOff) return '[switched off]';
    return part?.notes?.includes('edited') ? plainText(part.content) : original;
  };
}

export function exportTitle({ title, transcript }: Chat): string {
  const first = transcript.turns.find((turn) => turn.kind === 'user');
  return first && title === excerpt(first.text)
    ? excerpt(chosenTexts(transcript)(messagePartId(first.id), first.text))
    : title;
}

export function markdownOf(chat: Chat): string {
  const textOf = chosenTexts(chat.transcript);
  const compactions = marksIn(chat.transcript);
  const sections = chat.transcript.turns.flatMap((turn) => {
    const marks = compactions
      .filter(({ at }) => at === turn.id)
      .flatMap(({ text, summary }) => [`_${inline(text)}_`, ...(summary ? [block(summary)] : [])]);
    if (turn.kind === 'model') return [...roundOf(turn, textOf), ...marks];
    const sent = [...turn.documents, ...(turn.found ?? [])].filter(
      ({ leftOut, layer }) => !leftOut && layer === 'documents',
    );
    return [
      '## You',
      block(textOf(messagePartId(turn.id), turn.text)),
      ...(sent.length ? [`With ${sent.map(({ label }) => inline(label)).join(', ')}`] : []),
      ...marks,
    ];
  });
  return `${[`# ${inline(exportTitle(chat))}`, ...sections].join('\n\n')}\n`;
}

function roundOf({ id, round, request, reply, outputs, results, annotation, byHand }: Round, textOf: TextOf): string[] {
  const billed = reply?.usage ? `, billed ${figure(reply.usage.input)} input tokens` : '';
  return [
    `## Round ${round}`,
    byHand ? 'Written by hand' : inline(request.model) + billed,
    ...(annotation ? [`> **Note:** ${inline(annotation)}`] : []),
    ...outputs.flatMap((output, index) => {
      if (output.kind === 'text') return [block(textOf(`${id}/${index}`, output.text), 'markdown')];
      if (output.kind !== 'call') return [];
      const result = results.get(index);
      return [
        `Call of ${inline(output.name)}:`,
        block(textOf(`${id}/${index}`, output.arguments), 'json'),
        ...(result ? ['Result:', block(textOf(resultPartId(id, index), result.text))] : []),
      ];
    }),
    ...(reply?.error ? ['Failed:', block(reply.error)] : []),
  ];
}

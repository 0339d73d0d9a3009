import type { Chat } from '../../history/chat';
import type { Round } from '../../history/transcript';
import { figure } from '../../inspection/inspection';
import { compactionsIn } from '../../prompt/compacted';
import { fenceFor } from '../../prompt/documents';
import { markOf } from '../review-view';

/** Text from anyone stays text: a whole one in a fence that it cannot close, and a short one escaped. */
const block = (text: string, language = 'text') => `${fenceFor(text)}${language}\n${text}\n${fenceFor(text)}`;
const inline = (text: string) => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>#|&!~]/g, '\\$&');

export function markdownOf({ title, transcript: { turns, choices } }: Chat): string {
  const compactions = compactionsIn(choices.values(), turns);
  const sections = turns.flatMap((turn) => {
    const marks = compactions
      .filter(({ after }) => after === turn.id)
      .flatMap((each) => [`_${markOf(each)}_`, ...(each.summary ? [block(each.summary)] : [])]);
    if (turn.kind === 'model') return [...roundOf(turn), ...marks];
    const sent = [...turn.documents, ...(turn.found ?? [])].filter(
      ({ leftOut, layer }) => !leftOut && layer === 'documents',
    );
    return [
      '## You',
      block(turn.text),
      ...(sent.length ? [`With ${sent.map(({ label }) => inline(label)).join(', ')}`] : []),
      ...marks,
    ];
  });
  return `${[`# ${inline(title)}`, ...sections].join('\n\n')}\n`;
}

function roundOf({ round, request, reply, outputs, results, annotation, byHand }: Round): string[] {
  const billed = reply?.usage ? `, billed ${figure(reply.usage.input)} input tokens` : '';
  return [
    `## Round ${round}`,
    byHand ? 'Written by hand' : inline(request.model) + billed,
    ...(annotation ? [`> **Note:** ${inline(annotation)}`] : []),
    ...outputs.flatMap((output, index) => {
      if (output.kind === 'text') return [block(output.text, 'markdown')];
      if (output.kind !== 'call') return [];
      const result = results.get(index);
      return [
        `Call of ${inline(output.name)}:`,
        block(output.arguments, 'json'),
        ...(result ? ['Result:', block(result.text)] : []),
      ];
    }),
    ...(reply?.error ? ['Failed:', block(reply.error)] : []),
  ];
}

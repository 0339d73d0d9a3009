/** The two forms of a set of examples: a YAML list of pairs, and JSON Lines of `messages`. */
import { isSeq, LineCounter, parseDocument, stringify } from 'yaml';
import * as z from 'zod';
import { linesOf } from '../../../workspace/text-file';

export type Pair = readonly [user: string, assistant: string];
export type Example = { readonly line: number } & ({ readonly pairs: readonly Pair[] } | { readonly problem: string });

const said = z.string().regex(/\S/);
const pairSchema = z.union([
  z.object({ user: said, assistant: said }).transform(({ user, assistant }): Pair => [user, assistant]),
  z.object({ input: said, output: said }).transform(({ input, output }): Pair => [input, output]),
  z.object({ question: said, answer: said }).transform(({ question, answer }): Pair => [question, answer]),
]);
const contentSchema = z.union([
  said,
  z
    .array(z.object({ text: said }))
    .min(1)
    .transform((blocks) => blocks.map(({ text }) => text).join('\n\n')),
]);
const lineSchema = z.object({ messages: z.array(z.object({ role: z.string(), content: contentSchema })) });

const isJsonLines = (file: string) => /\.jsonl$/i.test(file);

export const examplesIn = (file: string, text: string): Example[] =>
  isJsonLines(file) ? jsonExamples(text) : yamlExamples(text);

function jsonExamples(text: string): Example[] {
  return linesOf(text).flatMap((json, index): Example[] => {
    const line = index + 1;
    if (!json.trim()) return [];
    try {
      // A fine-tuning file repeats its system prompt on every line. This chat has its own.
      const messages = lineSchema
        .safeParse(JSON.parse(json))
        .data?.messages.filter(({ role }) => !['system', 'developer'].includes(role));
      const alternate =
        messages?.length &&
        messages.length % 2 === 0 &&
        messages.every(({ role }, at) => role === (at % 2 ? 'assistant' : 'user'));
      if (!alternate) return [{ line, problem: 'it needs "messages" of text, from user and assistant in turn' }];
      return [
        {
          line,
          pairs: messages.flatMap(({ content }, at): Pair[] =>
            at % 2 ? [[messages[at - 1]?.content ?? '', content]] : [],
          ),
        },
      ];
    } catch {
      return [{ line, problem: 'it is not valid JSON' }];
    }
  });
}

/** Each item of the list is parsed alone, so that a broken one does not take the rest with it. */
function yamlExamples(text: string): Example[] {
  const indent = /^ *(?=-\s)/m.exec(text)?.[0] ?? '';
  let offset = 0;
  return text.split(new RegExp(`^(?=${indent}-\\s)`, 'm')).flatMap((item): Example[] => {
    const first = offset;
    offset += item.split('\n').length - 1;
    const lineCounter = new LineCounter();
    const document = parseDocument(item, { schema: 'failsafe', lineCounter });
    const lineAt = (position = 0) => first + lineCounter.linePos(position).line;
    const [error] = document.errors;
    if (error)
      return [
        {
          line: Math.min(lineAt(error.pos[0]), Math.max(offset, first + 1)),
          problem: 'it is not valid YAML; put its texts in quotes, and indent with spaces',
        },
      ];
    if (item.split('\n').every((line) => /^(#.*|---|examples:)?$/.test(line.trim()))) return [];
    const cutAt = item.search(/^[ -]*(user|assistant): [^"'|>\n][^\n]* #\S/m);
    if (cutAt >= 0) return [{ line: lineAt(cutAt), problem: 'its # would start a comment; put the text in quotes' }];
    return (isSeq(document.contents) ? document.contents.items : [document.contents]).map((node) => {
      const pair = pairSchema.safeParse(node?.toJSON()).data;
      const line = lineAt(node?.range[0]);
      return pair ? { line, pairs: [pair] } : { line, problem: 'it needs the texts "user" and "assistant"' };
    });
  });
}

/** What to add to the end of a set's text for one more pair. */
export function appendix(file: string, text: string, [user, assistant]: Pair): string {
  const lead = !text || text.endsWith('\n') ? '' : '\n';
  const messages = [
    { role: 'user', content: user },
    { role: 'assistant', content: assistant },
  ];
  if (isJsonLines(file)) return `${lead}${JSON.stringify({ messages })}\n`;
  const indent = /^ *(?=-\s)/m.exec(text)?.[0] ?? '';
  return lead + stringify([{ user, assistant }], { lineWidth: 0 }).replace(/^(?=.)/gm, indent);
}

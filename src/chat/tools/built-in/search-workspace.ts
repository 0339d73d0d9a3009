import * as z from 'zod';
import { passageOf } from '../../prompt/question/passages';
import { callText, defineTool } from '../tool';

const passagesAtOnce = 5;

export const searchWorkspace = defineTool({
  name: 'search_workspace',
  description:
    'Find the passages that best fit a question or topic. Use it when you do not know the exact text to look for.',
  input: z.object({ query: z.string().describe('A question, or the words likely to be in the answer') }),
  async run({ query }, { workspace, search }) {
    const hits = await search(query, passagesAtOnce);
    const passages = (await Promise.all(hits.map((hit) => passageOf(workspace, hit)))).filter(
      ({ leftOut }) => !leftOut,
    );
    if (!passages.length)
      return `No passage fits. Try other words, or look for exact text with ${callText('search_text', { query })}`;
    const caution = hits.some(({ fits }) => fits) ? [] : ['No passage fits well. These are the closest.'];
    return {
      text: [...caution, ...passages.map(({ text }) => text)].join('\n\n'),
      quoted: passages.flatMap(({ source }) => (source?.lines ? [{ file: source.file, lines: source.lines }] : [])),
    };
  },
});

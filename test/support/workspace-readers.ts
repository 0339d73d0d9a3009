import { writeFileSync } from 'node:fs';
import { Retriever } from '../../src/chat/retrieval/retriever';
import { createSearchService } from '../../src/chat/retrieval/search-service';
import { checkCall } from '../../src/chat/tools/arguments';
import { builtInTools } from '../../src/chat/tools/built-in/built-in';
import { failure, finished } from '../../src/chat/tools/results';

/** What the model would read after calling a built-in tool. */
export async function runTool(workspace, name, input, context = {}) {
  const call = { kind: 'call', callId: '1', name, arguments: JSON.stringify(input) };
  try {
    const checked = checkCall(call, builtInTools);
    const { signal } = new AbortController();
    return finished(await checked.tool.run(checked.input, { workspace, signal, ...context }), name).text;
  } catch (error) {
    return failure(error).text;
  }
}

export const retrieverOn = (workspace) =>
  new Retriever(createSearchService(), { workspace: () => workspace, meaning: () => undefined, patience: Infinity });

/** As the editor does, it leaves a file with unsaved changes unsaved. */
export const editorOn = ({ unsaved }) => ({
  async replace(file, text, offset, length, replacement) {
    const after = text.slice(0, offset) + replacement + text.slice(offset + length);
    if (unsaved.has(file)) unsaved.set(file, after);
    else writeFileSync(file, after);
  },
});

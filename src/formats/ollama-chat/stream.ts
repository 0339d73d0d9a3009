import { madeUpCallId } from '../call-ids';
import type { Output } from '../content';
import { countOf, listOf, objectOf, stringOrJson, textOf } from '../json';
import { appendText, type Streamed, type StreamReader } from '../reply';

/** Each line holds a piece of the message, and a call comes whole. The last line has `done` and the counts. */
export function ollamaStreamReader(): StreamReader {
  const outputs: Output[] = [];
  let ending: Omit<Streamed, 'outputs'> = {};
  return {
    take(json) {
      const event = objectOf(json);
      const { thinking, content, tool_calls: calls } = objectOf(event.message);
      appendText(outputs, 'reasoning', textOf(thinking));
      appendText(outputs, 'text', textOf(content));
      for (const call of listOf(calls).map(objectOf)) {
        const { name, arguments: input } = objectOf(call.function);
        const callId = textOf(call.id) || madeUpCallId();
        outputs.push({ kind: 'call', callId, name: textOf(name), arguments: stringOrJson(input) });
      }
      if (event.done !== true) return;
      const input = countOf(event.prompt_eval_count);
      ending = {
        stop: event.done_reason === 'length' ? 'length' : 'end',
        usage: input ? { input, output: countOf(event.eval_count) } : undefined,
      };
    },
    read: () => ({
      // Thinking goes back as its text, with no further field.
      outputs: outputs.map((output) => (output.kind === 'reasoning' ? { ...output, native: {} } : output)),
      ...ending,
    }),
  };
}

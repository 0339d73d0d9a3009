import { randomUUID } from 'node:crypto';
import type { Call, Output } from '../content';
import { countOf, listOf, objectOf, stringOrJson, textOf, type JsonObject } from '../json';
import { openAiUsage } from '../openai-shared';
import type { Streamed, StreamReader, Usage } from '../reply';

const stops = new Map<string, Streamed['stop']>([
  ['length', 'length'],
  ['content_filter', 'filtered'],
]);

export function chatStreamReader(): StreamReader {
  let text = '';
  let stop: Streamed['stop'];
  let usage: Usage | undefined;
  let error: string | undefined;
  const calls = callCollector();
  const reasoning = reasoningCollector();
  return {
    take(event) {
      const chunk = objectOf(event);
      usage = openAiUsage(chunk.usage, 'prompt', 'completion') ?? usage;
      const choice =
        listOf(chunk.choices)
          .map(objectOf)
          .find(({ index }) => !index) ?? {};
      const delta = objectOf(choice.delta);
      text += textOf(delta.content) + textOf(delta.refusal);
      reasoning.take(delta);
      listOf(delta.tool_calls).map(objectOf).forEach(calls.take);
      const reason = textOf(choice.finish_reason);
      if (reason) stop = stops.get(reason) ?? 'end';
      if (/error|insufficient|abort/.test(reason)) error = `The reply ended with ${reason}.`;
    },
    read() {
      const said: Output[] = text ? [{ kind: 'text', text }] : [];
      return { outputs: [...reasoning.read(), ...said, ...calls.read()], stop, usage, error };
    },
  };
}

/** Pieces are keyed by `index`. Where a server omits or repeats it, a new id starts a new call. */
function callCollector() {
  const calls: Call[] = [];
  const byIndex = new Map<number | undefined, Call>();
  return {
    take: (piece: JsonObject) => {
      const index = countOf(piece.index);
      const id = textOf(piece.id);
      const { name, arguments: text } = objectOf(piece.function);
      let call = byIndex.get(index);
      if (!call || (name && (id ? id !== call.callId : index === undefined))) {
        call = { kind: 'call', callId: id || `call_${randomUUID().slice(0, 8)}`, name: '', arguments: '' };
        byIndex.set(index, call);
        calls.push(call);
      }
      call.name ||= textOf(name);
      call.arguments += stringOrJson(text);
      // Gemini signs its reasoning here.
      if (piece.extra_content) call.native = { extra_content: piece.extra_content };
    },
    read: (): Call[] => calls.map((call) => ({ ...call })),
  };
}

/** DeepSeek and Kimi want `reasoning_content` back, and OpenRouter `reasoning_details`. Plain `reasoning` is only shown. */
function reasoningCollector() {
  let content = '';
  let shown = '';
  const details: Record<string, unknown>[] = [];
  return {
    take(delta: JsonObject) {
      content += textOf(delta.reasoning_content);
      shown += textOf(delta.reasoning);
      for (const piece of listOf(delta.reasoning_details).map(objectOf)) {
        const last = details.at(-1);
        const field = piece.type === 'reasoning.summary' ? 'summary' : 'text';
        if (last && last.type === piece.type && last.index === piece.index && !piece.data) {
          Object.assign(last, piece, { [field]: textOf(last[field]) + textOf(piece[field]) });
        } else details.push({ ...piece });
      }
    },
    read(): Output[] {
      if (details.length)
        return [{ kind: 'reasoning', text: shown || content, native: { reasoning_details: details } }];
      if (content) return [{ kind: 'reasoning', text: content, native: { reasoning_content: content } }];
      return shown ? [{ kind: 'reasoning', text: shown }] : [];
    },
  };
}

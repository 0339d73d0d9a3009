import { madeUpCallId } from '../call-ids';
import type { Call, Output } from '../content';
import { doneEvent } from '../framing/server-sent-events';
import { countOf, listOf, objectOf, stringOrJson, textOf, type JsonObject } from '../json';
import { openAiUsage } from '../openai-shared';
import type { Streamed, StreamReader, Usage } from '../reply';
import { joinedTexts } from './read';

const stops = new Map<string, Streamed['stop']>([
  ['length', 'length'],
  ['model_length', 'length'],
  ['content_filter', 'filtered'],
]);

export function chatStreamReader(): StreamReader {
  let text = '';
  let native: JsonObject | undefined;
  let stop: Streamed['stop'];
  let usage: Usage | undefined;
  let error: unknown;
  const calls = callCollector();
  const reasoning = reasoningCollector();
  return {
    take(event) {
      // Some hosts give no finish reason at all.
      if (event === doneEvent) stop ??= 'end';
      const chunk = objectOf(event);
      const choice =
        listOf(chunk.choices)
          .map(objectOf)
          .find(({ index }) => !index) ?? {};
      // Groq and Kimi have places of their own for it.
      usage = openAiUsage(chunk.usage ?? objectOf(chunk.x_groq).usage ?? choice.usage, 'prompt', 'completion') ?? usage;
      const delta = objectOf(choice.delta);
      text += joinedTexts(delta.content) + textOf(delta.refusal);
      if (delta.extra_content) native = { extra_content: delta.extra_content };
      reasoning.take(delta);
      listOf(delta.tool_calls).map(objectOf).forEach(calls.take);
      const reason = textOf(choice.finish_reason);
      if (reason) stop = stops.get(reason) ?? 'end';
      if (/error|insufficient|abort/.test(reason)) error = choice.error ?? `The reply ended with ${reason}.`;
    },
    read() {
      const said: Output[] = text ? [{ kind: 'text', text, native }] : [];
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
        call = { kind: 'call', callId: id || madeUpCallId(), name: '', arguments: '' };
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

/**
 * Reasoning goes back in the shape that it came in: `reasoning_details` for OpenRouter, `reasoning_content` for DeepSeek
 * and Kimi, `reasoning` for Groq, Cerebras, vLLM and Ollama, and a block of the content for Mistral.
 */
function reasoningCollector() {
  let content = '';
  let plain = '';
  let inBlocks = '';
  const details: Record<string, unknown>[] = [];
  return {
    take(delta: JsonObject) {
      content += textOf(delta.reasoning_content);
      plain += textOf(delta.reasoning);
      for (const block of listOf(delta.content)) inBlocks += joinedTexts(objectOf(block).thinking);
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
        return [{ kind: 'reasoning', text: plain || content, native: { reasoning_details: details } }];
      if (content) return [{ kind: 'reasoning', text: content, native: { reasoning_content: content } }];
      if (plain) return [{ kind: 'reasoning', text: plain, native: { reasoning: plain } }];
      const block = { type: 'thinking', thinking: [{ type: 'text', text: inBlocks }] };
      return inBlocks ? [{ kind: 'reasoning', text: inBlocks, native: block }] : [];
    },
  };
}

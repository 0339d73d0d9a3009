import { madeUpCallId } from '../call-ids';
import type { Output } from '../content';
import { countOf, isObject, listOf, objectOf, textOf, type JsonObject } from '../json';
import { appendText, type Streamed, type StreamReader, type Usage } from '../reply';
import { addPartialArgs, type Arguments } from './partial-args';

const filtered = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII|ARMOR|LANGUAGE/;

function endingOf({ finishReason, finishMessage }: JsonObject): Pick<Streamed, 'stop' | 'error'> | undefined {
  const reason = textOf(finishReason);
  if (!reason || reason === 'FINISH_REASON_UNSPECIFIED') return undefined;
  if (reason === 'STOP') return { stop: 'end' };
  if (reason === 'MAX_TOKENS') return { stop: 'length' };
  if (filtered.test(reason)) return { stop: 'filtered' };
  return { error: `The reply ended with ${reason}. ${textOf(finishMessage)}`.trim() };
}

/** Each event holds new parts, and the usage so far. No event marks the end but the one with a `finishReason`. */
export function geminiStreamReader(): StreamReader {
  const outputs: Output[] = [];
  let ending: Pick<Streamed, 'stop' | 'error'> | undefined;
  let usage: Usage | undefined;
  /** By the call's place among the outputs. They may still grow, so they are written out only when they are read. */
  const callArguments = new Map<number, Arguments>();

  /** A piece with no name goes on with the call before it. */
  function takeCall({ id, name, args, partialArgs }: JsonObject, thoughtSignature: unknown): void {
    if (name) {
      callArguments.set(outputs.length, { ...objectOf(args) });
      const callId = textOf(id) || madeUpCallId();
      outputs.push({ kind: 'call', callId, name: textOf(name), arguments: '', native: { id, thoughtSignature } });
    }
    addPartialArgs(callArguments.get(outputs.length - 1) ?? {}, partialArgs);
  }
  const withArguments = (output: Output, index: number): Output =>
    output.kind === 'call' ? { ...output, arguments: JSON.stringify(callArguments.get(index)) } : output;

  return {
    take(json) {
      const event = objectOf(json);
      const candidate =
        listOf(event.candidates)
          .map(objectOf)
          .find(({ index }) => !index) ?? {};
      for (const part of listOf(objectOf(candidate.content).parts).map(objectOf)) {
        if (isObject(part.functionCall)) takeCall(part.functionCall, part.thoughtSignature);
        else takeContent(part, outputs);
      }
      usage = usageOf(objectOf(event.usageMetadata)) ?? usage;
      ending = objectOf(event.promptFeedback).blockReason ? { stop: 'filtered' } : (endingOf(candidate) ?? ending);
    },
    read: () => ({ outputs: outputs.map(withArguments), ...ending, usage }),
  };
}

/** A signature must go back on the part that it came with. That of a text may come after it, on an empty part. */
function takeContent(part: JsonObject, outputs: Output[]): void {
  const { text, thought, thoughtSignature } = part;
  const type = Object.keys(part).find((name) => !name.startsWith('thought'));
  if (typeof text !== 'string' && type) {
    outputs.push({ kind: 'other', type, native: part });
    return;
  }
  appendText(outputs, thought ? 'reasoning' : 'text', textOf(text));
  const last = outputs.at(-1);
  if (thoughtSignature && last?.kind === 'text')
    outputs[outputs.length - 1] = { ...last, native: { thoughtSignature } };
}

/** Google counts thinking apart from the rest of the output, and what its own tools brought in apart from the prompt. */
function usageOf(usage: JsonObject): Usage | undefined {
  const prompt = countOf(usage.promptTokenCount);
  if (!prompt) return undefined;
  const fromTools = countOf(usage.toolUsePromptTokenCount) ?? 0;
  const reasoning = countOf(usage.thoughtsTokenCount);
  return {
    input: prompt + fromTools,
    firstInput: fromTools ? prompt : undefined,
    output: (countOf(usage.candidatesTokenCount) ?? 0) + (reasoning ?? 0),
    cached: countOf(usage.cachedContentTokenCount),
    reasoning,
  };
}

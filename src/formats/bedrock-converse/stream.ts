import type { Output } from '../content';
import { countOf, isObject, listOf, objectOf, stringOrJson, textOf, type JsonObject } from '../json';
import type { Streamed, StreamReader, Usage } from '../reply';

const stops = new Map<string, Streamed['stop']>([
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['guardrail_intervened', 'filtered'],
  ['content_filtered', 'filtered'],
]);

/** A block of the reply, with each of its texts as far as it has come. */
interface Growing {
  /** What `contentBlockStart` gave, for a block that has such an event. */
  readonly start: JsonObject;
  type: string;
  text: string;
  signature: string;
  readonly redacted: Buffer[];
}

/** The usage comes in an event of its own, after the one that ends the message. */
export function converseStreamReader(): StreamReader {
  const blocks = new Map<unknown, Growing>();
  let ending: Pick<Streamed, 'stop' | 'error'> = {};
  let usage: Usage | undefined;
  return {
    take(json) {
      const { contentBlockStart, contentBlockDelta, messageStop, metadata } = objectOf(json);
      const { contentBlockIndex: index, start, delta } = objectOf(contentBlockStart ?? contentBlockDelta);
      if (isObject(start)) blocks.set(index, newBlock(start));
      if (isObject(delta)) {
        const block = blocks.get(index) ?? newBlock({});
        blocks.set(index, block);
        grow(block, delta);
      }
      if (messageStop) ending = endingOf(textOf(objectOf(messageStop).stopReason));
      usage = usageOf(objectOf(objectOf(metadata).usage)) ?? usage;
    },
    read: () => ({ outputs: [...blocks.values()].map(outputOf), ...ending, usage }),
  };
}

function newBlock(start: JsonObject): Growing {
  return { start, type: Object.keys(start)[0] ?? '', text: '', signature: '', redacted: [] };
}

function grow(block: Growing, delta: JsonObject): void {
  const { text, signature, redactedContent } = objectOf(delta.reasoningContent);
  // A citation only says where its block's text came from.
  if (!('citation' in delta)) block.type ||= Object.keys(delta)[0] ?? '';
  block.text += textOf(delta.text ?? text) + stringOrJson(objectOf(delta.toolUse).input);
  block.signature += textOf(signature);
  if (redactedContent) block.redacted.push(Buffer.from(textOf(redactedContent), 'base64'));
}

const endingOf = (reason: string): Pick<Streamed, 'stop' | 'error'> =>
  reason.startsWith('malformed') ? { error: `The reply ended with ${reason}.` } : { stop: stops.get(reason) ?? 'end' };

function outputOf({ start, type, text, signature, redacted }: Growing): Output {
  if (type === 'text') return { kind: 'text', text };
  if (type === 'reasoningContent') {
    const reasoningContent = redacted.length
      ? { redactedContent: Buffer.concat(redacted).toString('base64') }
      : { reasoningText: { text, signature } };
    // The models that do not sign their reasoning refuse to take it back.
    return { kind: 'reasoning', text, native: signature || redacted.length ? { reasoningContent } : undefined };
  }
  const call = objectOf(start.toolUse);
  if (type !== 'toolUse' || call.type === 'server_tool_use') return { kind: 'other', type: textOf(call.type) || type };
  return { kind: 'call', callId: textOf(call.toolUseId), name: textOf(call.name), arguments: text || '{}' };
}

/** `inputTokens` leaves out what was read from the cache and written to it. */
function usageOf(usage: JsonObject): Usage | undefined {
  const cached = countOf(usage.cacheReadInputTokens);
  const cacheWrite = countOf(usage.cacheWriteInputTokens);
  const input = (countOf(usage.inputTokens) ?? 0) + (cached ?? 0) + (cacheWrite ?? 0);
  if (!input) return undefined;
  const forAnHour = listOf(usage.cacheDetails)
    .map(objectOf)
    .find(({ ttl }) => ttl === '1h');
  return {
    input,
    output: countOf(usage.outputTokens),
    cached,
    cacheWrite,
    cacheWriteHour: countOf(forAnHour?.inputTokens),
  };
}

/** The events that would have streamed a reply which came whole. */
export function converseEvents({ output, stopReason, usage }: JsonObject): unknown[] {
  const content = listOf(objectOf(objectOf(output).message).content).map(objectOf);
  const blocks = content.flatMap((block, contentBlockIndex) => {
    const cited = listOf(objectOf(block.citationsContent).content).map((piece) => textOf(objectOf(piece).text));
    const reasoning = objectOf(block.reasoningContent);
    const whole = cited.length ? { text: cited.join('') } : block;
    const delta = { ...whole, reasoningContent: reasoning.reasoningText ?? reasoning };
    return [
      { contentBlockStart: { contentBlockIndex, start: whole } },
      { contentBlockDelta: { contentBlockIndex, delta } },
    ];
  });
  return stopReason ? [...blocks, { messageStop: { stopReason } }, { metadata: { usage } }] : blocks;
}

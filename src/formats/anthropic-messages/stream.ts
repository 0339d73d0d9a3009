import type { Output } from '../content';
import { countOf, listOf, objectOf, textOf, type JsonObject } from '../json';
import type { Streamed, StreamReader, Usage } from '../reply';

const stops = new Map<string, Streamed['stop']>([
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['refusal', 'filtered'],
]);

interface Growing {
  readonly block: Record<string, unknown>;
  json: string;
}

export function messagesStreamReader(): StreamReader {
  const blocks = new Map<unknown, Growing>();
  const usage: Record<string, unknown> = {};
  let reason = '';
  let stop: Streamed['stop'];
  let dropped: number | undefined;

  /** Usage is cumulative, so the last figure that is given holds. */
  function note(message: JsonObject): void {
    for (const [name, value] of Object.entries(objectOf(message.usage))) usage[name] = value ?? usage[name];
    dropped = listOf(message.input_transformations).length || dropped;
  }

  return {
    take(json) {
      const event = objectOf(json);
      const delta = objectOf(event.delta);
      const growing = blocks.get(event.index);
      if (event.type === 'message_start') note(objectOf(event.message));
      else if (event.type === 'content_block_start')
        blocks.set(event.index, { block: { ...objectOf(event.content_block) }, json: '' });
      else if (event.type === 'content_block_delta' && growing) {
        growing.json += textOf(delta.partial_json);
        for (const field of ['text', 'thinking', 'signature', 'content']) {
          if (field in delta) growing.block[field] = textOf(growing.block[field]) + textOf(delta[field]);
        }
      } else if (event.type === 'message_delta') {
        note(event);
        reason = textOf(delta.stop_reason) || reason;
      } else if (event.type === 'message_stop') stop = stops.get(reason) ?? 'end';
    },
    read: () => ({ outputs: [...blocks.values()].map(outputOf), stop, usage: usageOf(usage), dropped }),
  };
}

function outputOf({ block, json }: Growing): Output {
  switch (block.type) {
    case 'text':
      return { kind: 'text', text: textOf(block.text) };
    case 'tool_use':
      return {
        kind: 'call',
        callId: textOf(block.id),
        name: textOf(block.name),
        arguments: json || JSON.stringify(block.input ?? {}),
      };
    case 'thinking':
    case 'redacted_thinking':
      // Without its signature a block is refused.
      return {
        kind: 'reasoning',
        text: textOf(block.thinking),
        native: block.signature || block.data ? { ...block } : undefined,
      };
    default:
      return { kind: 'other', type: textOf(block.type), native: json ? undefined : { ...block } };
  }
}

/**
 * Where Anthropic ran a model several times, `iterations` has each run. The top-level figures then leave out a
 * compaction and an advisor, which are billed too.
 */
function usageOf(usage: JsonObject): Usage | undefined {
  const iterations = listOf(usage.iterations).map(objectOf);
  const runs = iterations.length ? iterations : [usage];
  const total = (figure: (run: JsonObject) => unknown) => {
    const given = runs.flatMap((run) => countOf(figure(run)) ?? []);
    return given.length ? given.reduce((sum, each) => sum + each) : undefined;
  };
  const input = total(inputOf);
  if (!input) return undefined;
  return {
    input,
    firstInput: runs.length > 1 ? inputOf(objectOf(runs[0])) : undefined,
    output: total((run) => run.output_tokens),
    cached: total((run) => run.cache_read_input_tokens),
    cacheWrite: total((run) => run.cache_creation_input_tokens),
    cacheWriteHour: total((run) => objectOf(run.cache_creation).ephemeral_1h_input_tokens),
    reasoning: countOf(objectOf(usage.output_tokens_details).thinking_tokens),
  };
}

/** Anthropic's `input_tokens` leaves out what was read from the cache and written to it. */
const inputOf = (usage: JsonObject): number =>
  (countOf(usage.input_tokens) ?? 0) +
  (countOf(usage.cache_read_input_tokens) ?? 0) +
  (countOf(usage.cache_creation_input_tokens) ?? 0);

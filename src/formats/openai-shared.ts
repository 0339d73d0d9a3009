/** What OpenAI's two formats have in common. */
import { figuresSchema } from '../models/options';
import { messageRuns, shareResult, type Encodable, type Run } from './encoding';
import type { ModelList, OfferedModel } from './format';
import { countOf, listOf, objectOf, textOf, type JsonObject } from './json';
import { cacheMinutesOf, type Reading, type ToolEntry } from './reading';
import type { Usage } from './reply';

/** They report the same figures under different names. */
export function openAiUsage(json: unknown, inputName: string, outputName: string): Usage | undefined {
  const usage = objectOf(json);
  const input = countOf(usage[`${inputName}_tokens`]);
  if (!input) return undefined;
  const details = objectOf(usage[`${inputName}_tokens_details`]);
  const output = countOf(usage[`${outputName}_tokens`]);
  const reasoning = countOf(objectOf(usage[`${outputName}_tokens_details`]).reasoning_tokens);
  // xAI and Google leave reasoning out of the output, which shows only in the total.
  const beyondInput = (countOf(usage.total_tokens) ?? 0) - input;
  return {
    input,
    output: output === undefined ? undefined : Math.max(output, beyondInput),
    // The other names are DeepSeek's, Databricks', Kimi's and Mistral's.
    cached: countOf(
      details.cached_tokens ??
        usage.prompt_cache_hit_tokens ??
        usage.cache_read_input_tokens ??
        usage.cached_tokens ??
        usage.num_cached_tokens,
    ),
    cacheWrite: countOf(details.cache_write_tokens ?? usage.cache_creation_input_tokens),
    reasoning,
  };
}

/** What a request asks of the cache as a whole. `cache_control` is for Claude through OpenRouter. */
export function cacheOptionsOf(body: JsonObject): Pick<Reading, 'cacheMinutes' | 'onlyExplicitBreakpoints'> {
  const { prompt_cache_retention: retention, prompt_cache_options: options, cache_control: control } = body;
  const retained = retention === '24h' ? 24 * 60 : 5;
  return {
    cacheMinutes: retention ? retained : cacheMinutesOf(control),
    onlyExplicitBreakpoints: objectOf(options).mode === 'explicit' || undefined,
  };
}

export const openAiModelList: ModelList = {
  path: '/models',
  modelsIn: ({ data }) => listOf(data).map(objectOf).map(offeredModel),
};

/** OpenAI's list has only names. The window's fields are Anthropic's, OpenRouter's, Groq's and Mistral's. */
function offeredModel(entry: JsonObject): OfferedModel {
  const window = entry.max_input_tokens ?? entry.context_length ?? entry.context_window ?? entry.max_context_length;
  // OpenRouter gives dollars for one token, as text, and -1 where the price depends on the route.
  const perMillion = (name: string) => {
    const price = textOf(objectOf(entry.pricing)[name]);
    return price ? Number((Number(price) * 1e6).toPrecision(12)) : undefined;
  };
  const prices = {
    input: perMillion('prompt'),
    output: perMillion('completion'),
    cachedInput: perMillion('input_cache_read'),
    cacheWrite: perMillion('input_cache_write'),
  };
  return {
    model: textOf(entry.id),
    window: countOf(window) || undefined,
    prices: figuresSchema.shape.prices.safeParse(prices).data,
  };
}

/** The role that a part has in OpenAI's formats. */
export function roleOf({ content: { kind } }: Encodable): 'system' | 'user' | 'assistant' | 'tool' {
  if (kind === 'result') return 'tool';
  if (kind === 'user' || kind === 'image') return 'user';
  return kind === 'system' ? kind : 'assistant';
}

/** The runs of parts that share a message, where each result is a message of its own. */
export const chatMessageRuns = (parts: readonly Encodable[]): Run[] =>
  messageRuns(
    parts,
    (a, b) => shareResult(a, b) || (roleOf(a) === roleOf(b) && roleOf(a) !== 'tool' && a.turn === b.turn),
  );

/** A choice among tools is refused where there is no tool. */
export const toolChoiceFields = (stayingTools: readonly ToolEntry[]): string[] =>
  stayingTools.length ? [] : ['tool_choice', 'parallel_tool_calls', 'function_call'];

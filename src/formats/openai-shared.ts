/** What OpenAI's two formats have in common. */
import type { Encodable } from './encoding';
import { countOf, objectOf, type JsonObject } from './json';
import type { ToolEntry } from './reading';
import { refusedToolName, refusedToolSchema } from './refusals';
import type { Usage } from './reply';

/** They report the same figures under different names. */
export function openAiUsage(json: unknown, inputName: string, outputName: string): Usage | undefined {
  const usage = objectOf(json);
  const input = countOf(usage[`${inputName}_tokens`]);
  if (!input) return undefined;
  const details = objectOf(usage[`${inputName}_tokens_details`]);
  return {
    input,
    output: countOf(usage[`${outputName}_tokens`]),
    cached: countOf(details.cached_tokens),
    cacheWrite: countOf(details.cache_write_tokens),
    reasoning: countOf(objectOf(usage[`${outputName}_tokens_details`]).reasoning_tokens),
  };
}

/** How long an OpenAI request asks for its prefix to be kept. */
export const retentionOf = ({ prompt_cache_retention: retention }: JsonObject): number | undefined =>
  retention ? (retention === '24h' ? 24 * 60 : 5) : undefined;

/** The role that a part has in OpenAI's formats. */
export function roleOf({ content: { kind } }: Encodable): 'system' | 'user' | 'assistant' | 'tool' {
  if (kind === 'result') return 'tool';
  if (kind === 'user' || kind === 'image') return 'user';
  return kind === 'system' ? kind : 'assistant';
}

export function refusedOpenAiTool({ name, schema }: ToolEntry): string | undefined {
  const hasSchema = schema !== undefined && schema !== null;
  return refusedToolName(name, 64) ?? (hasSchema ? refusedToolSchema(schema, 'object') : undefined);
}

/** A choice among tools is refused where there is no tool. */
export const toolChoiceFields = (stayingTools: readonly ToolEntry[]): string[] =>
  stayingTools.length ? [] : ['tool_choice', 'parallel_tool_calls', 'function_call'];

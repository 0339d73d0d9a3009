import { countOf, objectOf } from './json';
import type { Usage } from './reply';

/** The two OpenAI formats report the same figures under different names. */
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

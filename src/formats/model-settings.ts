import * as z from 'zod';

export const formatIds = ['openai-chat', 'openai-responses', 'anthropic-messages'] as const;
export type FormatId = (typeof formatIds)[number];

/** Fields that carry the prompt or make the stream readable. Extra body fields may not replace them. */
const reservedFields = ['model', 'messages', 'input', 'instructions', 'system', 'tools', 'stream'];

export const baseUrlSchema = z
  .url({ protocol: /^https?$/, error: 'must be a URL that starts with http:// or https://', abort: true })
  .refine((url) => !new URL(url).username && !new URL(url).password, 'must not hold a user name or password');

const price = z.number().nonnegative();

/** US dollars for a million tokens. */
const pricesSchema = z.strictObject({
  input: price,
  output: price,
  cachedInput: price.optional(),
  cacheWrite: price.optional(),
  cacheWriteHour: price.optional(),
});
export type Prices = z.infer<typeof pricesSchema>;

export const apiVersions = ['2023-06-01', '2026-10-21'] as const;

/** One entry of the `contextInspector.models` setting. An option that is absent is not sent. */
export const modelSettingsSchema = z
  .strictObject({
    name: z.string().min(1).optional(),
    model: z.string().min(1),
    baseUrl: baseUrlSchema,
    format: z.enum(formatIds).default('openai-chat'),
    apiVersion: z.enum(apiVersions).optional(),
    prices: pricesSchema.optional(),
    window: z.int().positive().optional(),
    maxOutputTokens: z.int().positive().optional(),
    outputLimitField: z.enum(['max_completion_tokens', 'max_tokens']).optional(),
    reasoningEffort: z.string().min(1).optional(),
    temperature: z.number().min(0).optional(),
    extraBody: z
      .record(z.string(), z.json())
      .refine(
        (fields) => !reservedFields.some((field) => field in fields),
        `must not set any of: ${reservedFields.join(', ')}`,
      )
      .optional(),
  })
  .refine(
    ({ apiVersion, temperature }) => apiVersion !== '2026-10-21' || temperature === undefined,
    'API version 2026-10-21 takes no temperature',
  );
export type ModelSettings = z.infer<typeof modelSettingsSchema>;

/** What inspection assumes until the user sets up a model. */
export const assumedModel: ModelSettings = {
  model: 'gpt-6-luna',
  baseUrl: 'https://api.openai.com/v1',
  format: 'openai-responses',
};

export const modelName = (settings: ModelSettings): string => settings.name ?? settings.model;

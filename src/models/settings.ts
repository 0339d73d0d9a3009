import * as z from 'zod';

export const formatIds = ['openai-chat', 'openai-responses'] as const;
export type FormatId = (typeof formatIds)[number];

/** Fields that carry the prompt or make the stream readable. Extra body fields may not replace them. */
const reservedFields = ['model', 'messages', 'input', 'instructions', 'system', 'tools', 'stream'];

export const baseUrlSchema = z
  .url({ protocol: /^https?$/, error: 'must be a URL that starts with http:// or https://', abort: true })
  .refine((url) => !new URL(url).username && !new URL(url).password, 'must not hold a user name or password');

/** One entry of the `contextInspector.models` setting. An option that is absent is not sent. */
export const modelSettingsSchema = z.strictObject({
  name: z.string().min(1).optional(),
  model: z.string().min(1),
  baseUrl: baseUrlSchema,
  format: z.enum(formatIds).default('openai-chat'),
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
});
export type ModelSettings = z.infer<typeof modelSettingsSchema>;

/** What inspection assumes until the user sets up a model. */
export const assumedModel: ModelSettings = {
  model: 'gpt-6-luna',
  baseUrl: 'https://api.openai.com/v1',
  format: 'openai-responses',
};

export const modelName = (settings: ModelSettings): string => settings.name ?? settings.model;

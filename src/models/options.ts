/** What the user says of a model, whichever format it speaks. */
import * as z from 'zod';

/** Fields that carry the prompt or make the stream readable. Extra body fields may not replace them. */
const reservedFields = [
  'model',
  'messages',
  'input',
  'instructions',
  'system',
  'tools',
  'stream',
  'contents',
  'systemInstruction',
];

export const baseUrlSchema = z
  .url({ protocol: /^https?$/, error: 'must be a URL that starts with http:// or https://', abort: true })
  .refine((url) => !new URL(url).username && !new URL(url).password, 'must not hold a user name or password');

/** Names the vendor of a model that VS Code offers. */
export const editorModelUrl = (vendor: string): string => `vscode-lm://${encodeURIComponent(vendor)}`;
export const isEditorModelUrl = (url: string): boolean => /^vscode-lm:\/\/[^/\s]+$/.test(url);

const headerNameSchema = z
  .string()
  .regex(/^[\w-]+$/, 'must be a header’s name')
  .refine(
    (name) => !/^(host|content-(type|length|encoding)|transfer-encoding|connection)$/i.test(name),
    'is set by the sender',
  );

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

export const figuresSchema = z.strictObject({ window: z.int().positive().optional(), prices: pricesSchema.optional() });
export type Figures = z.infer<typeof figuresSchema>;

export const apiVersions = ['2023-06-01', '2026-10-21'] as const;

/** An option that is absent is not sent. */
export const modelOptionsSchema = z.strictObject({
  name: z.string().min(1).optional(),
  model: z.string().min(1),
  baseUrl: z.string().superRefine((url, context) => {
    const issues = isEditorModelUrl(url) ? [] : (baseUrlSchema.safeParse(url).error?.issues ?? []);
    for (const { message } of issues) context.addIssue(message);
  }),
  headers: z.record(headerNameSchema, z.string().regex(/^[ -~]*$/, 'must be plain ASCII text')).optional(),
  /** The names of headers whose values are kept as the key is. */
  secretHeaders: z.array(headerNameSchema).optional(),
  apiVersion: z.enum(apiVersions).optional(),
  ...figuresSchema.shape,
  /** What the provider's list of models said at set-up, where the catalogue said something else. */
  fromProvider: figuresSchema.optional(),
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
export type ModelOptions = z.infer<typeof modelOptionsSchema>;

export const modelName = ({ name, model }: ModelOptions): string => name ?? model;

import * as z from 'zod';
import { modelOptionsSchema } from '../models/options';
import { formatIds } from './formats';

/** One entry of the `contextInspector.models` setting. */
export const modelSettingsSchema = modelOptionsSchema
  .extend({ format: z.enum(formatIds).default('openai-chat') })
  .refine(
    ({ apiVersion, temperature }) => apiVersion !== '2026-10-21' || temperature === undefined,
    'API version 2026-10-21 takes no temperature',
  );
export type ModelSettings = z.infer<typeof modelSettingsSchema>;

import * as z from 'zod';
import { isEditorModelUrl, modelOptionsSchema } from '../models/options';
import { isCredentialName } from '../workspace/credentials';
import { allFormatIds, editorFormatId } from './formats';

/** One entry of the `contextInspector.models` setting. */
export const modelSettingsSchema = modelOptionsSchema
  .extend({ format: z.enum(allFormatIds).default('openai-chat') })
  .refine(
    ({ apiVersion, temperature }) => apiVersion !== '2026-10-21' || temperature === undefined,
    'API version 2026-10-21 takes no temperature',
  )
  .refine(
    ({ format, baseUrl }) => (format === editorFormatId) === isEditorModelUrl(baseUrl),
    `the format ${editorFormatId} goes with an address such as ${editorFormatId}://copilot, and with no other`,
  )
  .refine(
    ({ headers = {} }) => !Object.keys(headers).some(isCredentialName),
    'a header that carries a key would be shown and logged; enter it under Secret headers in the model’s options',
  );
export type ModelSettings = z.infer<typeof modelSettingsSchema>;

import * as z from 'zod';
import { isEditorModelUrl, modelOptionsSchema } from '../models/options';
import { allFormatIds, editorFormatId } from './formats';

/** By whole words, so that `x-portkey-provider` is none. */
const keyHeaderName = /(^|[-_])(auth(orization)?|(api)?key|token|secret|cookie|credentials?|password)($|[-_])/i;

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
    ({ headers = {} }) => !Object.keys(headers).some((name) => keyHeaderName.test(name)),
    'a header that carries a key would be shown and logged; enter it under Secret headers in the model’s options',
  );
export type ModelSettings = z.infer<typeof modelSettingsSchema>;

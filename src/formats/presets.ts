import { familyOf } from '../models/billing';
import { formats, type FormatId } from './formats';
import type { ModelSettings } from './model-settings';

/** A starting point for "Set Up Model". */
export interface Provider {
  readonly name: string;
  readonly detail: string;
  readonly defaults: Pick<ModelSettings, 'baseUrl' | 'format' | 'outputLimitField'>;
  /** Whether the address is the same for everyone. */
  readonly fixedUrl?: boolean;
  readonly needsKey?: boolean;
}

/** What inspection assumes until the user sets up a model. */
export const assumedModel: ModelSettings = {
  model: 'gpt-6-luna',
  baseUrl: 'https://api.openai.com/v1',
  format: 'openai-responses',
};

export const anthropicUrl = 'https://api.anthropic.com/v1';

export const providers: readonly Provider[] = [
  {
    name: 'OpenAI',
    detail: 'Responses API',
    // Current OpenAI models refuse tools on Chat Completions.
    defaults: { baseUrl: assumedModel.baseUrl, format: 'openai-responses' },
    fixedUrl: true,
    needsKey: true,
  },
  {
    name: 'Anthropic',
    detail: 'Messages API',
    defaults: { baseUrl: anthropicUrl, format: 'anthropic-messages' },
    fixedUrl: true,
    needsKey: true,
  },
  {
    name: 'Azure OpenAI',
    detail: 'your resource, with a deployment name as the model',
    defaults: { baseUrl: 'https://RESOURCE.openai.azure.com/openai/v1', format: 'openai-responses' },
    needsKey: true,
  },
  {
    name: 'OpenRouter',
    detail: 'many makers’ models with one key',
    defaults: { baseUrl: 'https://openrouter.ai/api/v1', format: 'openai-chat' },
    fixedUrl: true,
    needsKey: true,
  },
  {
    name: 'Ollama',
    detail: 'local',
    defaults: { baseUrl: 'http://localhost:11434/v1', format: 'openai-chat', outputLimitField: 'max_tokens' },
  },
  {
    name: 'LM Studio',
    detail: 'local',
    defaults: { baseUrl: 'http://localhost:1234/v1', format: 'openai-chat', outputLimitField: 'max_tokens' },
  },
  { name: 'llama.cpp', detail: 'local', defaults: { baseUrl: 'http://localhost:8080/v1', format: 'openai-chat' } },
  { name: 'Other', detail: 'any compatible URL', defaults: { baseUrl: '', format: 'openai-chat' } },
];

/** A model at its maker's address, in the format given or else in the maker's own. */
export function presetFor(model: string, format?: FormatId): ModelSettings {
  const maker = format ? formats[format].maker : familyOf(model).rules.maker;
  if (maker === 'anthropic') return { model, format: format ?? 'anthropic-messages', baseUrl: anthropicUrl };
  return { ...assumedModel, model, format: format ?? assumedModel.format };
}

import { calcPrice } from '@pydantic/genai-prices';
import type { ModelSettings } from './settings';

export interface Window {
  /** Absent when neither the user nor the catalogue knows it. */
  readonly size?: number;
  /** Tokens kept free for the reply. */
  readonly reserve: number;
}

const largestDefaultReserve = 16_000;

export function windowOf(settings: ModelSettings, configuredReserve?: number): Window {
  const size = settings.window ?? catalogueWindow(settings);
  const defaultReserve = Math.min(largestDefaultReserve, Math.floor((size ?? Infinity) / 4));
  return { size, reserve: settings.maxOutputTokens ?? configuredReserve ?? defaultReserve };
}

function catalogueWindow({ model, baseUrl }: ModelSettings): number | undefined {
  const usage = { input_tokens: 0 };
  const listed = calcPrice(usage, model, { providerApiUrl: baseUrl }) ?? calcPrice(usage, model);
  return listed?.model.context_window;
}

import type { Prices } from '../formats/model-settings';
import type { Usage } from '../formats/reply';
import { isCold, type Forecast } from './cache';
import type { Inspection } from './inspection';

/** In US dollars. A provider with no price for reading or writing its cache charges those tokens as input. */
export function costOf(
  { input, output = 0, cached = 0, cacheWrite = 0, cacheWriteHour = 0 }: Usage,
  prices: Prices,
): number {
  const write = prices.cacheWrite ?? prices.input;
  const perMillion =
    Math.max(0, input - cached - cacheWrite) * prices.input +
    cached * (prices.cachedInput ?? prices.input) +
    (cacheWrite - cacheWriteHour) * write +
    cacheWriteHour * (prices.cacheWriteHour ?? write) +
    output * prices.output;
  return perMillion / 1e6;
}

/** The input that the provider should report if the request is sent at that time. */
export function predictedUsage({ tokens, expected }: Inspection, forecast: Forecast | undefined, at: number): Usage {
  const input = expected ?? tokens;
  if (!forecast) return { input };
  const cached = isCold(forecast, at) ? 0 : Math.min(input, forecast.tokens);
  const cacheWrite = Math.max(0, Math.min(input, forecast.stored) - cached);
  return { input, cached, cacheWrite, cacheWriteHour: forecast.minutes === 60 ? cacheWrite : 0 };
}

/** What it costs that some tokens are written to the cache again instead of being read from it. */
export const costOfMiss = (tokens: number, prices: Prices): number =>
  costOf({ input: tokens, cacheWrite: tokens }, prices) - costOf({ input: tokens, cached: tokens }, prices);

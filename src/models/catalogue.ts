/** Windows and prices: the user's own figures, or else those of `@pydantic/genai-prices`. Nothing is guessed. */
import { calcPrice } from '@pydantic/genai-prices';
import * as z from 'zod';
import { isEditorModelUrl, type ModelOptions, type Prices } from './options';

/** A request read from a file has no address. */
export type Listed = Pick<ModelOptions, 'model' | 'window' | 'maxOutputTokens' | 'prices'> & {
  readonly baseUrl?: string;
};

export interface Window {
  /** Absent when nobody knows it. */
  readonly size?: number;
  /** Tokens kept free for the reply. */
  readonly reserve: number;
}

const largestDefaultReserve = 16_000;

export function windowOf(model: Listed, configuredReserve?: number): Window {
  const size = model.window ?? listing(model)?.model.context_window;
  const defaultReserve = Math.min(largestDefaultReserve, Math.floor((size ?? Infinity) / 4));
  return { size, reserve: model.maxOutputTokens ?? configuredReserve ?? defaultReserve };
}

const rateSchema = z.union([
  z.number(),
  z.object({ base: z.number(), tiers: z.array(z.object({ start: z.number(), price: z.number() })) }),
]);

/** The prices for a prompt of this size. Past a long-context threshold, the higher ones apply to the whole request. */
export function pricesOf(model: Listed, promptTokens: number): Prices | undefined {
  if (model.prices) return model.prices;
  const listed: Record<string, unknown> = listing(model)?.model_price ?? {};
  const [input, output, cachedInput, cacheWrite, cacheWriteHour] = [
    'input',
    'output',
    'cache_read',
    'cache_write',
    'cache_write_1h',
  ].map((name) => {
    const rate = rateSchema.safeParse(listed[`${name}_mtok`]).data;
    return typeof rate === 'object'
      ? (rate.tiers.findLast(({ start }) => promptTokens > start)?.price ?? rate.base)
      : rate;
  });
  return input === undefined || output === undefined
    ? undefined
    : { input, output, cachedInput, cacheWrite, cacheWriteHour };
}

/**
 * At an address that the catalogue does not know, only a closed model's name says what it is: the address must be a
 * gateway to its maker. An open model has whatever window and price its host gives it.
 */
function search({ model, baseUrl }: Listed) {
  // What VS Code offers comes with a plan, and not at its maker's prices.
  if (baseUrl && isEditorModelUrl(baseUrl)) return null;
  const usage = { input_tokens: 0 };
  const atAddress = baseUrl ? calcPrice(usage, model, { providerApiUrl: baseUrl }) : null;
  if (atAddress) return atAddress;
  if (bedrockName.test(model)) return calcPrice(usage, model, { providerId: 'aws' });
  const name = model.replace(/^(openai|anthropic)\//, '');
  return !baseUrl || /^(gpt-\d|o\d|claude|gemini)/i.test(name) ? calcPrice(usage, name) : null;
}

/** Such as `eu.anthropic.claude-haiku-4-5-20251001-v1:0`. */
const bedrockName = /^([\w-]+\.)?(anthropic|amazon)\./;

const searched = new Map<string, ReturnType<typeof search>>();

function listing(listed: Listed): ReturnType<typeof search> {
  const key = `${listed.baseUrl} ${listed.model}`;
  if (!searched.has(key)) searched.set(key, search(listed));
  return searched.get(key) ?? null;
}

/** Windows and prices: a model's own options, what the user set for its name, its provider's list, or the catalogue. Nothing is guessed. */
import { firstIndexWhere } from '../shared/lists';
import { memoised } from '../shared/memoised';
import { plainName } from './billing';
import { catalogueDate, lookUp, priceChangesOf, rateSchema } from './catalogue-data';
import { isEditorModelUrl, type Figures, type ModelOptions, type Prices } from './options';
import { tierMultiple } from './tiers';

/** A request read from a file has no address. */
export type Listed = Pick<ModelOptions, 'model' | 'window' | 'maxOutputTokens' | 'prices' | 'fromProvider'> & {
  readonly baseUrl?: string;
};

export interface Window {
  /** Absent when nobody knows it. */
  readonly size?: number;
  /** Tokens kept free for the reply. */
  readonly reserve: number;
}

let ownFigures = new Map<string, Figures>();

/** What the user has set by a model's name. It holds for every chat, wherever the model runs. */
export function useOwnFigures(byName: Readonly<Record<string, Figures>>): void {
  const entries = Object.entries(byName);
  ownFigures = new Map([
    ...entries.map(([name, figures]) => [closedName(name) ?? name, figures] as const),
    ...entries.map(([name, figures]) => [name.toLowerCase(), figures] as const),
  ]);
}

/** From the model's options, or else by the most exact of its names. */
function ownFigure<Name extends keyof Figures>(listed: Listed, name: Name): Figures[Name] {
  const closed = closedName(listed.model);
  const names = [listed.model.toLowerCase(), ...(closed ? [closed, undated(closed)] : [])];
  const all: (Figures | undefined)[] = [listed, ...names.map((each) => ownFigures.get(each))];
  return all.find((figures) => figures?.[name])?.[name];
}

const largestDefaultReserve = 16_000;

export function windowOf(model: Listed, configuredReserve?: number): Window {
  const size =
    ownFigure(model, 'window') ??
    model.fromProvider?.window ??
    listing(model)?.model.context_window ??
    makersListing(model)?.model.context_window;
  const defaultReserve = Math.min(largestDefaultReserve, Math.floor((size ?? Infinity) / 4));
  return { size, reserve: model.maxOutputTokens ?? configuredReserve ?? defaultReserve };
}

/** A round's window is logged with it. One that was unknown then may have been set since. */
export function windowKnownNow(logged: Window, model: Listed): Window {
  if (logged.size !== undefined) return logged;
  const maxOutputTokens = logged.reserve === largestDefaultReserve ? undefined : logged.reserve;
  return windowOf({ ...model, maxOutputTokens });
}

/** For the user. */
export function sourceOfPrices(model: Listed): string {
  if (ownFigure(model, 'prices')) return 'your own prices';
  return model.fromProvider?.prices
    ? 'the prices that its provider listed at set-up'
    : `the catalogue’s prices of ${catalogueDate(listing(model))}`;
}

/** The prices for a prompt of some size. Past a long-context threshold, the higher ones apply to the whole request. */
export type PriceList = (promptTokens: number) => Prices | undefined;

export const pricesOf = (model: Listed, promptTokens: number): Prices | undefined => priceListOf(model)(promptTokens);

const dayMilliseconds = 24 * 60 * 60 * 1000;

/** The catalogue's prices change at the start of a day in UTC, so each day is priced as its noon is. */
const noonOf = (at: number): number => (Math.floor(at / dayMilliseconds) + 0.5) * dayMilliseconds;

/**
 * For a result that changes only where a number passes one of the thresholds. It is worked out once between each two. A
 * number that equals a threshold has not passed it.
 */
function onceBetween<Result>(thresholds: readonly number[], compute: (value: number) => Result) {
  const sorted = thresholds.toSorted((a, b) => a - b);
  const results: Result[] = [];
  return (value: number): Result =>
    (results[firstIndexWhere(sorted, (threshold) => threshold >= value)] ??= compute(value));
}

/** The price list of any day, for a report that prices many rounds of one model. */
export function priceHistoryOf(model: Listed, tier?: string): (at: number) => PriceList {
  const listAt = onceBetween(priceChangesOf(listing(model)), (at) => priceListOf(model, { at, tier }));
  return (at) => listAt(noonOf(at));
}

const ratesIn = memoised((listed: Record<string, unknown>) =>
  ['input', 'output', 'cache_read', 'cache_write', 'cache_write_1h'].map(
    (name) => rateSchema.safeParse(listed[`${name}_mtok`]).data,
  ),
);

/** For a round that was sent, `at` gives the prices of its day, and `tier` those of the service that it asked for. */
export function priceListOf(model: Listed, { at, tier }: { at?: number; tier?: string } = {}): PriceList {
  const multiple = tier ? tierMultiple(closedName(model.model) ?? '', tier) : 1;
  if (multiple === undefined) return () => undefined;
  const own = ownFigure(model, 'prices') ?? model.fromProvider?.prices;
  const timestamp = at ? new Date(noonOf(at)) : undefined;
  const listed = (own ? undefined : listing(model, timestamp)?.model_price) ?? {};
  const rates = own ? [own.input, own.output, own.cachedInput, own.cacheWrite, own.cacheWriteHour] : ratesIn(listed);
  const thresholds = rates.flatMap((rate) => (typeof rate === 'object' ? rate.tiers.map(({ start }) => start) : []));
  return onceBetween(thresholds, (promptTokens) => {
    const [input, output, cachedInput, cacheWrite, cacheWriteHour] = rates.map((rate) => {
      const price =
        typeof rate === 'object'
          ? (rate.tiers.findLast(({ start }) => promptTokens > start)?.price ?? rate.base)
          : rate;
      return price && price * multiple;
    });
    return input === undefined || output === undefined
      ? undefined
      : { input, output, cachedInput, cacheWrite, cacheWriteHour };
  });
}

/** Bedrock puts the maker before a name, and often a region before that: `eu.anthropic.claude-haiku-4-5-20251001-v1:0`. */
const bedrockPrefix = /^([a-z-]+\.)?[a-z]+\.(?=[a-z])/;

/**
 * The maker's name for a closed model, without what regions and gateways add. It is the same model wherever it is asked
 * for, as any other address must be a gateway to its maker. An open model has whatever window and price its host gives
 * it, and a fine-tuned or free one has prices of its own.
 */
function closedName(model: string): string | undefined {
  const name = plainName(model.replace(/^.*\//, '').replace(bedrockPrefix, '')).replace(/-v\d(:\d+)?$/, '');
  return /^(gpt-\d|o\d|claude|gemini)/.test(name) && !/^ft:|:free$/.test(model) ? name : undefined;
}

const undated = (name: string) => name.replace(/-\d{4}-?\d\d-?\d\d$/, '');

/** What VS Code offers comes with a plan, and not at its maker's prices. */
const isInPlan = ({ baseUrl }: Listed) => baseUrl !== undefined && isEditorModelUrl(baseUrl);

/** Where the address does not say who hosts a model, its name may. */
function listing(listed: Listed, timestamp?: Date) {
  const { model, baseUrl } = listed;
  if (isInPlan(listed)) return null;
  const name = model.replace(/^.*\//, '');
  const atAddress = (each: string) => (baseUrl ? lookUp(each, { providerApiUrl: baseUrl, timestamp }) : null);
  const isOnBedrock =
    bedrockPrefix.test(name) && (!baseUrl || closedName(name) !== undefined || name.includes('amazon.'));
  return (
    atAddress(model) ??
    (model.startsWith('arn:') ? atAddress(name) : null) ??
    (isOnBedrock ? lookUp(name, { providerId: 'aws', timestamp }) : null) ??
    makersListing(listed, timestamp) ??
    (baseUrl || closedName(model) ? null : lookUpWhole(model, timestamp))
  );
}

function makersListing(listed: Listed, timestamp?: Date) {
  const name = isInPlan(listed) ? undefined : closedName(listed.model);
  return name ? lookUpWhole(name, timestamp) : null;
}

/** The catalogue matches the start of a name, and many models are named after others. So each word must be its own. */
function lookUpWhole(name: string, timestamp?: Date) {
  const found = lookUp(name, { timestamp });
  if (!found) return null;
  const ownWords = JSON.stringify([found.model.id, found.model.match]).toLowerCase();
  const words = name
    .toLowerCase()
    .replace(/^.*\//, '')
    .split(/[-:]/)
    .filter((word) => !/^(v?[\d.]+|latest|preview|exp|thinking)$/.test(word));
  return words.every((word) => ownWords.includes(word)) ? found : null;
}

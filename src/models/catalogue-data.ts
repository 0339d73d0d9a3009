/** The catalogue of windows and prices: the copy that is shipped, or a newer one that the user has fetched. */
import {
  calcPrice,
  updatePrices,
  type MatchLogic,
  type PriceCalculation,
  type PriceOptions,
  type Provider,
} from '@pydantic/genai-prices';
import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import shipped from './data/catalogue.json';

export const rateSchema = z.union([
  z.number().nonnegative(),
  z.object({ base: z.number(), tiers: z.array(z.object({ start: z.number(), price: z.number() })) }),
]);

/** The published file has prices for much else, by names that a later release may add and ours would refuse. */
const ratesSchema = z.object({
  input_mtok: rateSchema.optional(),
  output_mtok: rateSchema.optional(),
  cache_read_mtok: rateSchema.optional(),
  cache_write_mtok: rateSchema.optional(),
  cache_write_1h_mtok: rateSchema.optional(),
});

/** The library compiles a pattern only when it searches, so a bad one would break every search after the update. */
const patternSchema = z.string().refine((pattern) => {
  try {
    return Boolean(new RegExp(pattern));
  } catch {
    return false;
  }
});

const matchSchema: z.ZodType<MatchLogic> = z.lazy(() =>
  z.union([
    z.object({ and: z.array(matchSchema) }),
    z.object({ or: z.array(matchSchema) }),
    z.object({ equals: z.string() }),
    z.object({ contains: z.string() }),
    z.object({ starts_with: z.string() }),
    z.object({ ends_with: z.string() }),
    z.object({ regex: patternSchema }),
  ]),
);

/** When a price holds. The library checks it as it takes the catalogue. */
const constraintSchema = z.record(z.string(), z.unknown());

const modelSchema = z.object({
  id: z.string(),
  match: matchSchema,
  context_window: z.int().positive().optional(),
  prices: z.union([
    z.array(z.object({ constraint: constraintSchema.optional(), prices: ratesSchema })).min(1),
    ratesSchema,
  ]),
});

export const catalogueSchema = z.object({
  date: z.iso.date(),
  providers: z
    .array(
      z.object({
        id: z.string(),
        api_pattern: patternSchema,
        model_match: matchSchema.optional(),
        provider_match: matchSchema.optional(),
        fallback_model_providers: z.array(z.string()).optional(),
        models: z.array(modelSchema),
      }),
    )
    .min(1),
});
export type Catalogue = z.infer<typeof catalogueSchema>;

let dateInUse: string | undefined;
const searched = new Map<string, PriceCalculation | null>();

/** The models that a fetched catalogue lacks, each as `PROVIDER/MODEL`. They keep the shipped figures. */
let onlyShipped = new Set<string>();

/** The date of the catalogue in use, or of the figures of one model in it. */
export function catalogueDate(found?: PriceCalculation | null): string {
  const isOnlyShipped = found && onlyShipped.has(`${found.provider.id}/${found.model.id}`);
  return isOnlyShipped ? shipped.date : (dateInUse ?? shipped.date);
}

/** The times at which a model's prices have changed. */
export function priceChangesOf(found: PriceCalculation | null): number[] {
  const prices = Array.isArray(found?.model.prices) ? found.model.prices : [];
  return prices.flatMap(({ constraint }) =>
    constraint && 'start_date' in constraint ? Date.parse(constraint.start_date) : [],
  );
}

const modelIdsIn = ({ providers }: Catalogue) =>
  providers.flatMap((provider) => provider.models.map(({ id }) => `${provider.id}/${id}`));

/** A fetched catalogue that is older than the shipped one is passed over. It throws if the library refuses it. */
export function useCatalogue(fetched?: Catalogue): void {
  const own = shipped as Catalogue;
  const { date, providers } = fetched && fetched.date >= own.date ? withMissingModels(fetched, own) : own;
  updatePrices(({ setProviderData }) => setProviderData(providers as unknown as Provider[]));
  dateInUse = date;
  const fetchedIds = new Set(fetched && modelIdsIn(fetched));
  onlyShipped = new Set(fetched && modelIdsIn(own).filter((id) => !fetchedIds.has(id)));
  searched.clear();
}

/** Takes the catalogue that was fetched into this file. */
export async function useStoredCatalogue(file: string): Promise<void> {
  try {
    useCatalogue(catalogueSchema.parse(JSON.parse(await readFile(file, 'utf8'))));
  } catch {
    // None was fetched, or its copy is damaged. The shipped catalogue stands, and the screen gives its date.
  }
}

/** The published file has lagged behind releases, and an update must not take a price or a window away. */
function withMissingModels(newer: Catalogue, older: Catalogue): Catalogue {
  const lacking = <T extends { id: string }>(present: readonly T[], all: readonly T[] = []) => {
    const ids = new Set(present.map(({ id }) => id));
    return all.filter(({ id }) => !ids.has(id));
  };
  const providers = newer.providers.map((provider) => {
    const before = older.providers.find(({ id }) => id === provider.id)?.models ?? [];
    const windows = new Map(before.map(({ id, context_window: size }) => [id, size]));
    const models = provider.models.map((model) => ({ context_window: windows.get(model.id), ...model }));
    return { ...provider, models: [...models, ...lacking(models, before)] };
  });
  return { date: newer.date, providers: [...providers, ...lacking(providers, older.providers)] };
}

export function lookUp(
  model: string,
  { timestamp, ...where }: Pick<PriceOptions, 'providerApiUrl' | 'providerId' | 'timestamp'> = {},
): PriceCalculation | null {
  if (!dateInUse) useCatalogue();
  // Most models have only ever had one price, and a search for each of their days would be slow.
  const today = search(model, where);
  return timestamp && Array.isArray(today?.model.prices) ? search(model, { ...where, timestamp }) : today;
}

function search(model: string, where: PriceOptions): PriceCalculation | null {
  const key = JSON.stringify([model, where]);
  if (!searched.has(key)) searched.set(key, calcPrice({ input_tokens: 0 }, model, where));
  return searched.get(key) ?? null;
}

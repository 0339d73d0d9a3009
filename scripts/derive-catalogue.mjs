/**
 * Writes src/models/data/catalogue.json from Pydantic's genai-prices. Its release for Python has newer data than the
 * one for JavaScript, whose code we use to search it. The windows that it lacks for Gemini come from pi-ai.
 *
 *     pip install genai-prices==0.4.2
 *     npm pack @earendil-works/pi-ai@1.11.0 && tar xf earendil-works-pi-ai-1.11.0.tgz
 *     node scripts/derive-catalogue.mjs 2026-12-28 package [PYTHON]
 *
 * The date is that of the release of genai-prices.
 */
import { execFileSync } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';

const [date = '', piFolder, python = 'python3'] = process.argv.slice(2);
if (!/^\d{4}-\d\d-\d\d$/.test(date) || !piFolder) throw new Error('The top of this script says how to run it.');

const printProviders = `
import dataclasses, decimal, json
from genai_prices.data import providers
from genai_prices.types import ModelPrice

price_names = ['input_mtok', 'output_mtok', 'cache_read_mtok', 'cache_write_mtok', 'cache_write_1h_mtok']
unused = {'description', 'price_comments', 'pricing_urls', 'extractors', 'price_variants', 'deprecated', 'name'}

def plain(value):
    if isinstance(value, decimal.Decimal):
        return float(value)
    if isinstance(value, ModelPrice):
        names = price_names
    elif dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.name not in unused]
    else:
        return value.isoformat()
    fields = {name.rstrip('_'): getattr(value, name, None) for name in names}
    return {name: each for name, each in fields.items() if each is not None}

print(json.dumps(providers, default=plain))
`;
const printed = execFileSync(python, ['-c', printProviders], { encoding: 'utf8', maxBuffer: Infinity });
const providers = /** @type {{ id: string, models: { id: string, context_window?: number }[] }[]} */ (
  JSON.parse(printed)
);

const piModelsByApi = /** @type {Record<string, Record<string, { id: string, contextWindow: number }>>} */ (
  JSON.parse(await readFile(`${piFolder}/dist/providers/data/google.json`, 'utf8'))
);
const piModels = Object.values(piModelsByApi).flatMap((models) => Object.values(models));
for (const model of providers.find(({ id }) => id === 'google')?.models ?? [])
  model.context_window ??= piModels.find(({ id }) => id === model.id)?.contextWindow;

await writeFile('src/models/data/catalogue.json', `${JSON.stringify({ date, providers })}\n`);

/** Counts each piece of a body as its provider bills it. */
import { formatOf } from '../formats/formats';
import type { Reading } from '../formats/reading';
import { familyOf, type Maker } from '../models/billing';
import { labeller } from '../request/labels';
import { readBody } from '../request/read';
import type { Request } from '../request/request';
import { asPlacedInfo, placedInfosOf } from '../request/segments';
import { groupBy } from '../shared/lists';
import { loadTokenizer } from '../tokens/vocabularies';
import { attribute } from './attribute';
import { billAnthropic } from './billing/anthropic/bill';
import type { Bill, Charge, Counting } from './billing/bill';
import { billGoogle } from './billing/google/bill';
import { billOpenAi } from './billing/openai/bill';
import { withPlaces } from './findings/reach';

export async function tokensOfPart(request: Request, partKey: string): Promise<string[]> {
  return (await measure(request)).attributed.find(({ part }) => part.key === partKey)?.tokenTexts() ?? [];
}

export async function countTexts(model: string, texts: readonly string[]): Promise<number[]> {
  const tokenizer = await loadTokenizer(familyOf(model).encoding);
  return texts.map((text) => tokenizer.total(text).tokens);
}

/** For a body that names no model. */
const assumedModels: Record<Maker, string> = { openai: '', anthropic: 'claude', google: 'gemini' };

function billOf(reading: Reading, counting: Counting): Bill {
  const { rules } = counting.family;
  switch (rules.maker) {
    case 'openai':
      return billOpenAi(reading, counting, rules);
    case 'anthropic':
      return billAnthropic(reading, counting, rules);
    case 'google':
      return billGoogle(reading, counting, rules);
  }
}

export async function measure(request: Request) {
  const { reading, model, json, piecesOf } = readBody(request);
  const family = familyOf(model || assumedModels[formatOf(request.format)?.maker ?? 'openai']);
  const tokenizer = await loadTokenizer(family.encoding);
  const labels = placedInfosOf(request);
  const labelsAt = groupBy(labels, ({ place }) => place?.path);
  const counting: Counting = {
    model,
    family,
    format: request.format,
    url: request.url,
    count: (text) => tokenizer.total(text).tokens,
    billedReasoning: (path) => labelsAt.get(path)?.[0].info.billedTokens,
  };
  const bill = billOf(reading, counting);
  const infer = labeller(reading);
  const counter = { tokenizer, piecesOf };
  const unseen = reading.unseen.map((item): Charge => ({ item, uncounted: true }));
  const counted = [...unseen, ...bill.charges].flatMap((charge) =>
    attribute(charge, labelsAt.get(charge.item.path) ?? infer(charge.item, charge.role).map(asPlacedInfo), counter),
  );
  const attributed = withPlaces(counted, tokenizer);
  return { labels, model, family, reading, json, bill, attributed, count: counting.count };
}

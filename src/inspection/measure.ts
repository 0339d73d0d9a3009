/** Counts each piece of a body as its provider bills it. */
import { readBody } from '../formats/formats';
import { familyOf } from '../models/billing';
import { labeller } from '../request/labels';
import type { AnyRequest, Label } from '../request/request';
import { loadTokenizer } from '../tokens/tokenizer';
import { attribute } from './attribute';
import { billAnthropic } from './billing/anthropic/bill';
import type { Counting } from './billing/bill';
import { billOpenAi } from './billing/openai/bill';

export async function tokensOfPart(request: AnyRequest, partKey: string): Promise<string[]> {
  return (await measure(request)).attributed.find(({ part }) => part.key === partKey)?.tokenTexts() ?? [];
}

export async function countTexts(model: string, texts: readonly string[]): Promise<number[]> {
  const tokenizer = await loadTokenizer(familyOf(model).encoding);
  return texts.map((text) => tokenizer.total(text).tokens);
}

export async function measure(request: AnyRequest) {
  const { reading, ...body } = readBody(request);
  const model = request.model ?? body.model;
  const family = familyOf(model || (request.format === 'anthropic-messages' ? 'claude' : ''));
  const tokenizer = await loadTokenizer(family.encoding);
  const labelsAt = new Map<string | undefined, Label[]>();
  for (const label of request.labels) {
    const shared = labelsAt.get(label.place?.path);
    if (shared) shared.push(label);
    else labelsAt.set(label.place?.path, [label]);
  }
  const counting: Counting = {
    family,
    format: request.format === 'openai-responses' ? request.format : 'openai-chat',
    count: (text) => tokenizer.total(text).tokens,
    billedReasoning: (path) => labelsAt.get(path)?.[0]?.billedTokens,
  };
  const { rules } = family;
  const bill =
    rules.maker === 'openai' ? billOpenAi(reading, counting, rules) : billAnthropic(reading, counting, rules);
  const infer = labeller(reading);
  const attributed = [
    ...reading.unseen.map((item) => ({ item, role: undefined, uncounted: true })),
    ...bill.charges,
  ].flatMap((charge) =>
    attribute(charge, labelsAt.get(charge.item.path) ?? infer(charge.item, charge.role), tokenizer, bill.weigh),
  );
  return { model, family, reading, json: body.json, bill, attributed, count: counting.count };
}

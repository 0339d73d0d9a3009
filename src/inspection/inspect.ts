import { familyOf, otherFamily, type Family } from '../models/billing';
import type { Window } from '../models/catalogue';
import { layerIds, layerTitles } from '../prompt/layers';
import { loadTokenizer } from '../tokens/tokenizer';
import { readBody } from '../wire/formats';
import type { AnyRequest, Label } from '../wire/request';
import { attribute } from './attribute';
import { billAnthropic } from './billing/anthropic';
import { doubt, sum, type Counting, type Doubt } from './billing/bill';
import { billOpenAi } from './billing/openai';
import { fitted } from './fit';
import { labeller } from './inferred-labels';
import { sumOfTokens, type Finding, type InspectedPart, type Inspection } from './inspection';

/** Reads the serialised body. The labels only say whose each piece of it is. */
export async function inspect(request: AnyRequest, window: Window): Promise<Inspection> {
  const { model, family, reading, bill, attributed } = await measure(request);
  const counted = new Map(attributed.map(({ part }, position) => [part.id, { ...part, position }]));
  const known = request.format !== 'unknown';
  const labelled = new Set(request.labels.map(({ id }) => id));
  const parts: InspectedPart[] = [
    ...request.labels.map((label) => counted.get(label.id) ?? { ...label, tokens: 0, text: '' }),
    ...[...counted.values()].filter(({ id }) => !labelled.has(id)),
    ...(known ? bill.framing : []).map(({ label, explanation: text, tokens }) => {
      return { id: `framing/${label}`, layer: 'framing', label, author: 'provider', tokens, text } as const;
    }),
  ];
  const layers = layerIds
    .map((layer) => ({ layer, title: layerTitles[layer], parts: parts.filter((part) => part.layer === layer) }))
    .filter((layer) => layer.parts.length)
    .map((layer) => ({ ...layer, tokens: sumOfTokens(layer.parts) }));
  const tokens = sumOfTokens(layers);

  const uncounted = [...new Set(parts.filter((part) => part.uncounted).map(({ label }) => label))];
  const doubts = known ? [...familyDoubts(family, request, tokens, bill.toolText !== ''), ...bill.doubts] : [];
  if (reading.messages.some(({ role }) => !roles.includes(role)))
    doubts.push(doubt('A message has a role that providers do not know.', 4));
  if (attributed.some(({ split }) => split))
    doubts.push(doubt('A very long unbroken run was counted in pieces.', 2 + tokens / 100));
  const [under, over] = [sum(doubts, (each) => each.under), sum(doubts, (each) => each.over)];
  const rules =
    known && family.recorded
      ? [`Counted by the rules for ${family.name}, inferred from bills up to ${family.recorded}.`]
      : [];
  return fitted({
    model,
    format: request.format,
    tokens,
    accuracy: uncounted.length ? 'partial' : doubts.length ? 'estimate' : 'exact',
    range: [Math.max(0, tokens - Math.ceil(under)), tokens + Math.ceil(over)],
    basis: [
      ...(uncounted.length ? [`Not counted: ${uncounted.join(', ')}.`] : []),
      ...rules,
      ...new Set(doubts.map(({ reason }) => reason)),
    ],
    layers,
    toolText: bill.toolText,
    cacheMinutes: reading.cacheMinutes,
    cacheOptions: JSON.stringify([reading.toolChoice ?? { mode: 'auto' }, reading.thinking]),
    window,
    findings:
      request.format === 'openai-chat' && reading.tools.length > mostChatTools
        ? [tooManyTools(reading.tools.length)]
        : [],
  });
}

export async function tokensOfPart(request: AnyRequest, partId: string): Promise<string[]> {
  return (await measure(request)).attributed.find(({ part }) => part.id === partId)?.tokenTexts() ?? [];
}

export async function countTexts(model: string, texts: readonly string[]): Promise<number[]> {
  const tokenize = await loadTokenizer(familyOf(model).encoding);
  return texts.map((text) => tokenize(text).starts.length);
}

async function measure(request: AnyRequest) {
  const { reading, ...body } = readBody(request);
  const model = request.model ?? body.model;
  const family = familyOf(model || (request.format === 'anthropic-messages' ? 'claude' : ''));
  const tokenize = await loadTokenizer(family.encoding);
  const labelsAt = new Map<string | undefined, Label[]>();
  for (const label of request.labels) {
    const shared = labelsAt.get(label.place?.path);
    if (shared) shared.push(label);
    else labelsAt.set(label.place?.path, [label]);
  }
  const counting: Counting = {
    family,
    format: request.format === 'openai-responses' ? request.format : 'openai-chat',
    count: (text) => tokenize(text).starts.length,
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
    attribute(charge, labelsAt.get(charge.item.path) ?? [infer(charge.item, charge.role)], tokenize, bill.weigh),
  );
  return { model, family, reading, bill, attributed };
}

function familyDoubts(family: Family, { format }: AnyRequest, tokens: number, hasTools: boolean): Doubt[] {
  if (family === otherFamily) {
    const reason = 'This model’s vocabulary and template are not known, so it is counted as if it were GPT-4o.';
    return [doubt(reason, tokens * 0.15, 40 + tokens * 0.35 + (hasTools ? 300 : 0))];
  }
  const native = (family.rules.maker === 'anthropic') === (format === 'anthropic-messages');
  return [
    ...(family.recorded
      ? []
      : [doubt(`No bills are recorded for ${family.name}, so a related family’s rules are used.`, 4 + tokens * 0.04)]),
    ...(native ? [] : [doubt('A gateway must translate this format for the model.', 4 + tokens * 0.04)]),
  ];
}

const roles = ['system', 'developer', 'user', 'assistant', 'tool'];
const mostChatTools = 128;

const tooManyTools = (count: number): Finding => ({
  rule: 'invalid-tool',
  severity: 'error',
  message: `Chat Completions takes at most ${mostChatTools} tools, and this request has ${count}. Switch some off, or lock them in a group.`,
});

import { encodingOf } from '../models/encoding';
import type { Window } from '../models/window';
import { layerIds, layerTitles } from '../prompt/layers';
import { loadTokenizer } from '../tokens/tokenizer';
import { formats } from '../wire/formats';
import { objectOf, textOf } from '../wire/json';
import type { Label, Request } from '../wire/request';
import { attribute } from './attribute';
import { chargesOf } from './charges';
import { figure, sumOfTokens, type Finding, type InspectedPart, type Inspection } from './inspection';

/** Reads the serialised body. The labels only say whose each piece of it is. */
export async function inspect(request: Request, window: Window): Promise<Inspection> {
  const { model, attributed, framing } = await measure(request);
  const counted = new Map(attributed.map(({ part }) => [part.id, part]));
  const labelled = new Set(request.labels.map(({ id }) => id));
  const parts: InspectedPart[] = [
    ...request.labels.map((label) => counted.get(label.id) ?? { ...label, tokens: 0, text: '' }),
    ...attributed.map(({ part }) => part).filter(({ id }) => !labelled.has(id)),
    ...framing.map(({ label, explanation: text, tokens }) => {
      return { id: `framing/${label}`, layer: 'framing', label, author: 'provider', tokens, text } as const;
    }),
  ];
  const layers = layerIds
    .map((layer) => ({ layer, title: layerTitles[layer], parts: parts.filter((part) => part.layer === layer) }))
    .filter((layer) => layer.parts.length)
    .map((layer) => ({ ...layer, tokens: sumOfTokens(layer.parts) }));
  const tokens = sumOfTokens(layers);
  const uncounted = parts.filter((part) => part.uncounted);
  const free = window.size === undefined ? undefined : window.size - window.reserve - tokens;
  const toolTokens = sumOfTokens(parts.filter(({ layer }) => layer === 'tools'));
  const margin = Math.ceil(tokens * (/(^|\/)(gpt-|o\d)/.test(model) ? 0.03 : 0.3) + toolTokens / 2);
  return {
    model,
    format: request.format,
    tokens,
    accuracy: uncounted.length ? 'partial' : 'estimate',
    range: [Math.max(0, tokens - margin), tokens + margin],
    basis: [
      `Counted with ${encodingOf(model)}, plus framing for each message. Tools are counted as their JSON, which providers rewrite.`,
      ...(uncounted.length ? [`Not counted: ${[...new Set(uncounted.map(({ label }) => label))].join(', ')}.`] : []),
      ...(attributed.some(({ split }) => split) ? ['A very long unbroken run was counted in pieces.'] : []),
    ],
    layers,
    window: { ...window, free },
    findings: free !== undefined && free < 0 ? [overflow(-free, window)] : [],
  };
}

/** The text of each of a part's tokens. A token that is only part of a character is empty. */
export async function tokensOfPart(request: Request, partId: string): Promise<string[]> {
  const billed = (await measure(request)).attributed.find(({ part }) => part.id === partId)?.billed;
  return billed?.starts.map((start, index) => billed.text.slice(start, billed.starts[index + 1] ?? billed.end)) ?? [];
}

export async function countTexts(model: string, texts: readonly string[]): Promise<number[]> {
  const tokenize = await loadTokenizer(encodingOf(model));
  return texts.map((text) => tokenize(text).starts.length);
}

async function measure(request: Request) {
  const body = objectOf(JSON.parse(request.body));
  const model = textOf(body.model);
  const tokenize = await loadTokenizer(encodingOf(model));
  const labelsAt = new Map<string | undefined, Label[]>();
  for (const label of request.labels) {
    const shared = labelsAt.get(label.place?.path);
    if (shared) shared.push(label);
    else labelsAt.set(label.place?.path, [label]);
  }
  const { charges, framing } = chargesOf(formats[request.format].read(body));
  return {
    model,
    framing,
    attributed: charges.flatMap((charge) => attribute(charge, labelsAt.get(charge.path), tokenize)),
  };
}

function overflow(excess: number, { size = 0, reserve }: Window): Finding {
  const message = `The prompt and the ${figure(reserve)} tokens reserved for the reply pass the window of ${figure(size)} by ${figure(excess)}. Switch parts off, or lower the output limit.`;
  return { rule: 'overflow', severity: 'error', message };
}

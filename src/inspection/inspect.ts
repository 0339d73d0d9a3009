import { editorFormatId, formatOf } from '../formats/formats';
import type { Family } from '../models/billing';
import type { Window } from '../models/catalogue';
import { infoOf } from '../request/part';
import { maskedMark, redacted, redactedText } from '../request/redact';
import type { Request } from '../request/request';
import { layerIds, layerTitles } from '../shared/layers';
import { groupBy } from '../shared/lists';
import { doubt, sum, type Doubt } from './billing/bill';
import { factsForRules } from './findings/body';
import { findInBody, noChecks } from './findings/check';
import type { Known } from './findings/rule';
import { fitted } from './fit';
import { sumOfTokens, type InspectedPart, type Inspection } from './inspection';
import { measure } from './measure';

/** The first step of `analyse`: all that follows from the serialised body alone. The labels only say whose each piece is. */
export async function inspect(request: Request, window: Window, ours: Known = noChecks): Promise<Inspection> {
  const { labels, model, family, reading, json, bill, attributed, count } = await measure(request);
  const examined = await factsForRules(attributed, json, formatOf(request.format)?.promptFields ?? [], ours);
  const secrets = [
    ...new Set(
      examined.parts.filter((part) => part.secrets.length).flatMap((part) => part.secrets.map(({ value }) => value)),
    ),
  ];
  // A label may quote a secret, and labels are printed where text is not.
  const masked = (text: string) => (secrets.length ? redactedText(text, secrets, maskedMark) : text);
  const withoutSecrets = (part: InspectedPart): InspectedPart =>
    secrets.length ? { ...part, label: masked(part.label), match: part.match && redacted(part.match, secrets) } : part;
  const counted = new Map(attributed.map(({ part }) => [part.key, part]));
  const known = request.format !== 'unknown';
  const labelled = labels.map(({ info }) => counted.get(info.key) ?? { tokens: 0, text: '', ...infoOf(info) });
  for (const { key } of labelled) counted.delete(key);
  const parts: InspectedPart[] = [
    ...[...labelled, ...counted.values()].map(withoutSecrets),
    ...(known ? bill.framing : []).map(({ key, label, explanation: text, tokens }) => {
      return { key, layer: 'framing', label, author: 'provider', tokens, text } as const;
    }),
  ];
  const byLayer = groupBy(parts, ({ layer }) => layer);
  const layers = layerIds.flatMap((layer) => {
    const own = byLayer.get(layer);
    return own ? { layer, title: layerTitles[layer], tokens: sumOfTokens(own), parts: own } : [];
  });
  const tokens = sumOfTokens(layers);

  const uncounted = [...new Set(parts.filter((part) => part.uncounted).map(({ label }) => label))];
  const doubts = known ? [...familyDoubts(family, request, tokens, bill.toolText !== ''), ...bill.doubts] : [];
  if (known && !model && !family.isStandIn)
    doubts.push(
      doubt(
        'The body names no model, so it is counted as its maker’s newest model.',
        tokens * 0.3,
        bill.toolText ? 500 : 220,
      ),
    );
  if (reading.messages.some(({ role }) => !roles.includes(role)))
    doubts.push(doubt('A message has a role that providers do not know.', 4));
  if (attributed.some(({ split }) => split))
    doubts.push(doubt('A very long unbroken run was counted in pieces.', 2 + tokens / 100));
  if (request.format === editorFormatId)
    doubts.push(doubt('The extension that offers this model may add text of its own.', 0, 200 + tokens * 0.04));
  if (known && family.isStandIn) {
    const unread = attributed.filter(({ item }) => item === reading.responseFormat || item.kind === 'reasoning');
    const mayBeFree = sumOfTokens([...bill.framing, ...unread.map(({ part }) => part)]);
    doubts.push(doubt('Some hosts bill nothing for markers, a response format or earlier reasoning.', mayBeFree, 0));
  }
  const under = sum(doubts, (each) => each.under);
  const over = sum(doubts, (each) => each.over);
  const rules =
    known && family.recorded
      ? [`Counted by the rules for ${family.name}, inferred from bills up to ${family.recorded}.`]
      : [];
  const candidate = { body: json, reading, model, url: request.url, headers: request.headers };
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
    order: attributed.map(({ part }) => part.key),
    toolText: bill.toolText,
    cacheMinutes: reading.cacheMinutes,
    onlyExplicitBreakpoints: reading.onlyExplicitBreakpoints,
    cacheOptions: JSON.stringify([reading.toolChoice ?? { mode: 'auto' }, reading.thinking]),
    window,
    arrivals: examined.arrivals,
    findings: findInBody({ ...examined, format: request.format, tokens, reading, candidate, count }).map((finding) => ({
      ...finding,
      message: masked(finding.message),
    })),
  });
}

function familyDoubts(family: Family, { format }: Request, tokens: number, hasTools: boolean): Doubt[] {
  if (family.isStandIn) {
    const reason = 'This model’s vocabulary and template are not known, so it is counted as if it were GPT-4o.';
    return [doubt(reason, tokens * 0.15, 70 + tokens * 0.35 + (hasTools ? 300 : 0))];
  }
  if (family.isLookAlike) {
    const reason = `The maker has no model of this name that is known here, so the rules for ${family.name} are used.`;
    return [doubt(reason, 4 + tokens * 0.3, 4 + tokens * 0.3 + (hasTools ? 300 : 0))];
  }
  const { maker = family.rules.maker } = formatOf(format) ?? {};
  const native = family.rules.maker === maker;
  return [
    ...(family.recorded
      ? []
      : [doubt(`No bills are recorded for ${family.name}, so a related family’s rules are used.`, 4 + tokens * 0.04)]),
    ...(native ? [] : [doubt('A gateway must translate this format for the model.', 4 + tokens * 0.04)]),
  ];
}

const roles = ['system', 'developer', 'user', 'assistant', 'tool'];

import type { Outlook } from '../../chat/outlook';
import type { ModelSettings } from '../../formats/model-settings';
import type { Reply } from '../../formats/reply';
import { isCold } from '../../inspection/cache';
import { costOf, costOfMiss, predictedUsage } from '../../inspection/cost';
import { pricesOf, type Listed } from '../../models/catalogue';
import { modelAt } from '../../request/seal';
import type { Round, Transcript } from '../../rounds/transcript';
import type { InspectorView, Money } from '../screens/inspector';

/** `at` is when the request is, or was, sent. */
export function moneyOf({ inspection, forecast }: Outlook, model: Listed, at: number): Money {
  const usage = predictedUsage(inspection, forecast, at);
  const prices = inspection.format === 'unknown' ? undefined : pricesOf(model, usage.input);
  const { difference } = forecast ?? {};
  const cold = forecast !== undefined && isCold(forecast, at);
  return {
    prices,
    cost: prices && costOf(usage, prices),
    cache: forecast && {
      tokens: usage.cached ?? 0,
      expired: (cold && forecast.tokens) || undefined,
      difference:
        difference &&
        (cold ? { ...difference, lost: 0 } : { ...difference, cost: prices && costOfMiss(difference.lost, prices) }),
    },
  };
}

type Destination = Pick<Round['request'], 'model' | 'url'>;

export function billedCost(
  sent: Destination,
  reply: Reply | undefined,
  models: readonly ModelSettings[],
): number | undefined {
  const usage = reply?.usage;
  const prices = usage && pricesOf(modelAt(sent, models), usage.input);
  return prices && costOf(usage, prices);
}

export function spentOn(
  { allRounds, sideReplies }: Transcript,
  models: readonly ModelSettings[],
): InspectorView['spent'] {
  const sent = [
    ...allRounds.flatMap(({ request, reply, byHand }) => (byHand ? [] : [{ ...request, reply }])),
    ...sideReplies,
  ];
  const answered = sent.filter(({ reply }) => reply?.usage ?? reply?.outputs.length);
  const tokens = answered.reduce((sum, { reply }) => sum + (reply?.usage?.input ?? 0), 0);
  const costs = answered.flatMap((each) => billedCost(each, each.reply, models) ?? []);
  const cost = costs.length ? costs.reduce((sum, each) => sum + each) : undefined;
  return tokens ? { tokens, cost, unpriced: costs.length < answered.length } : undefined;
}

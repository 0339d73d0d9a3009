import type { Outlook } from '../agent/outlook';
import type { Round } from '../history/transcript';
import { isCold } from '../inspection/cache';
import { costOf, costOfMiss, predictedUsage } from '../inspection/cost';
import { pricesOf, type Listed } from '../models/catalogue';
import type { ModelSettings } from '../models/settings';
import type { InspectorView, Money } from '../protocol';
import { requestUrl } from '../wire/seal';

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

/** The user's own prices hold for a past round too, while that model is set up. */
export function modelOf({ request: { model, url } }: Round, models: readonly ModelSettings[]): Listed {
  return models.find((each) => each.model === model && requestUrl(each) === url) ?? { model, baseUrl: url };
}

export function billedCost(round: Round, models: readonly ModelSettings[]): number | undefined {
  const usage = round.reply?.usage;
  const prices = usage && pricesOf(modelOf(round, models), usage.input);
  return prices && costOf(usage, prices);
}

export function spentOn(rounds: readonly Round[], models: readonly ModelSettings[]): InspectorView['spent'] {
  const answered = rounds.filter(({ reply, byHand }) => !byHand && (reply?.usage ?? reply?.outputs.length));
  const tokens = answered.reduce((sum, { reply }) => sum + (reply?.usage?.input ?? 0), 0);
  const costs = answered.flatMap((round) => billedCost(round, models) ?? []);
  const cost = costs.length ? costs.reduce((sum, each) => sum + each) : undefined;
  return tokens ? { tokens, cost, unpriced: costs.length < answered.length } : undefined;
}

/** What the rounds before a request say about it: the bill to expect, and what the cache should serve. */
import { forecastCache, isCold, type Forecast } from '../inspection/cache';
import { judged } from '../inspection/findings/check';
import { fitted, withExpectedBill } from '../inspection/fit';
import type { Inspection } from '../inspection/inspection';
import { dismissedKeys } from '../request/choices';
import { approvalOf } from '../request/request';
import type { Inspected, RequestInspections } from '../rounds/round-inspections';
import type { Round, Transcript } from '../rounds/transcript';
import { originOf } from './prompt/conversation';

export interface Outlook {
  /** With the expected bill, and the fit and the findings that follow from it. */
  readonly inspection: Inspection;
  readonly forecast?: Forecast;
}

export async function outlookOf(
  { request, inspection }: Inspected,
  { allRounds, counts, choices }: Transcript,
  inspections: Pick<RequestInspections<Round>, 'of' | 'checks'>,
  sent?: Round,
): Promise<Outlook> {
  // A round that Regenerate replaced is in the cache like any other. One that failed, or was answered by hand, is not.
  const earlier = sent
    ? allRounds.slice(
        0,
        allRounds.findIndex(({ id }) => id === sent.id),
      )
    : allRounds;
  const last = earlier.findLast(({ reply, byHand }) => reply && reply.stop !== 'failed' && !byHand);
  const before = last && (await inspections.of(last).catch(() => undefined))?.inspection;
  const sameModel = last?.origin === originOf(request.url, inspection.model);
  const billed = sameModel ? last.reply?.usage?.input : undefined;
  const anchored = (each: Inspection) =>
    before && billed !== undefined ? withExpectedBill(each, before, billed) : each;
  const counted = counts.get(approvalOf(request));
  const now = counted ? fitted({ ...inspection, expected: counted }) : anchored(inspection);
  const forecast = forecastCache(now, before && { inspection: anchored(before), at: last.sentAt, sameModel });
  // Nothing is lost of a cache that has gone cold.
  const warm = forecast && !isCold(forecast, sent?.sentAt ?? Date.now()) ? forecast : undefined;
  return {
    inspection: judged(
      { inspection: now, forecast: warm },
      await inspections.checks(),
      dismissedKeys(choices.values()),
    ),
    forecast,
  };
}

/** What the rounds before a request say about it: the bill to expect, and what the cache should serve. */
import type { Round } from '../history/transcript';
import { forecastCache, type Forecast } from '../inspection/cache';
import { withExpectedBill } from '../inspection/fit';
import type { Inspection } from '../inspection/inspection';
import { originOf } from '../prompt/conversation';
import type { Inspected, RequestInspections } from './request-inspections';

export interface Outlook {
  /** With the expected bill, and the fit that follows from it. */
  readonly inspection: Inspection;
  readonly forecast?: Forecast;
}

export async function outlookOf(
  { request, inspection }: Inspected,
  earlier: readonly Round[],
  inspections: RequestInspections<Round>,
): Promise<Outlook> {
  // A request that failed was neither billed nor cached.
  const last = earlier.findLast(({ reply }) => reply && reply.stop !== 'failed');
  const before = last && (await inspections.of(last).catch(() => undefined))?.inspection;
  if (!last || !before) return { inspection, forecast: forecastCache(inspection, undefined) };
  const sameModel = last.origin === originOf(request.url, inspection.model);
  const billed = sameModel ? last.reply?.usage?.input : undefined;
  const anchored = (each: Inspection) => (billed === undefined ? each : withExpectedBill(each, before, billed));
  const now = anchored(inspection);
  return {
    inspection: now,
    forecast: forecastCache(now, { inspection: anchored(before), at: last.sentAt, sameModel }),
  };
}

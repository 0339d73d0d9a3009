import type { Window } from '../models/catalogue';
import type { Request } from '../request/request';
import { forecastCache, isCold } from './cache';
import { withFindings } from './findings/check';
import type { Checks } from './findings/rule';
import { fitted, withExpectedBill } from './fit';
import type { inspect } from './inspect';
import type { Inspected, Inspection } from './inspection';

/** The request that was answered last, and so is in the provider's cache. */
export interface PreviousRound extends Inspected {
  /** In milliseconds since the epoch. */
  readonly sentAt: number;
  /** The input tokens of its bill. */
  readonly billed?: number;
}

export interface Circumstances {
  readonly window: Window;
  readonly checks: Checks;
  /** When the request was sent, or would be. */
  readonly at: number;
  /** The keys of the findings that the user has dismissed. */
  readonly dismissed?: ReadonlySet<string>;
  /** The provider's own count of the request. */
  readonly counted?: number;
  /** The slow step is passed in, so that it can run in a worker or come from a cache. */
  readonly inspect: typeof inspect;
}

/** The one analysis, for a request from anywhere: its counts, the bill to expect, the cache forecast and the findings. */
export async function analyse(
  request: Request,
  previous: PreviousRound | undefined,
  { window, checks, at, dismissed, counted, inspect: inspectBody }: Circumstances,
): Promise<Inspection> {
  const own = await inspectBody(request, window, checks);
  const sameModel = previous?.request.url === request.url && previous.inspection.model === own.model;
  const withLastBill = (inspection: Inspection) =>
    sameModel && previous.billed !== undefined
      ? withExpectedBill(inspection, previous.inspection, previous.billed)
      : inspection;
  const inspection = counted ? fitted({ ...own, expected: counted }) : withLastBill(own);
  const earlier = previous && { inspection: withLastBill(previous.inspection), at: previous.sentAt, sameModel };
  const forecast = forecastCache(inspection, earlier);
  const warm = forecast && !isCold(forecast, at) ? forecast : undefined;
  return { ...withFindings({ inspection, forecast: warm }, checks, dismissed), forecast };
}

import { forecastCache, isCold } from './cache';
import { withFindings } from './findings/check';
import type { Checks } from './findings/rule';
import { fitted, withExpectedBill } from './fit';
import type { Inspected, Inspection } from './inspection';

/** The request that was answered last, and so is in the provider's cache. */
export interface PreviousRound extends Inspected {
  /** In milliseconds since the epoch. */
  readonly sentAt: number;
  /** The input tokens of its bill. */
  readonly billed?: number;
}

interface AnalysisOptions {
  readonly checks: Checks;
  /** When the request was sent, or would be. */
  readonly at: number;
  /** The keys of the findings that the user has dismissed. */
  readonly dismissed?: ReadonlySet<string>;
  /** The provider's own count of the request. */
  readonly counted?: number;
}

/**
 * The one analysis, for a request from anywhere: the bill to expect, the cache forecast and the findings. It starts from
 * what `inspect` found in the body alone, since that slow step runs in a worker or comes from a cache.
 */
export function analyse(
  { request, inspection: own }: Inspected,
  previous: PreviousRound | undefined,
  { checks, at, dismissed, counted }: AnalysisOptions,
): Inspection {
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

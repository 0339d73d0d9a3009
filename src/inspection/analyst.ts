import type { Window } from '../models/catalogue';
import type { Request } from '../request/request';
import { joined, type SegmentedRequest } from '../request/segments';
import { factsMissing } from './facts';
import type { Known } from './findings/rule';
import { inspect } from './inspect';
import { sizeOf, type Size } from './inspection';
import { countTexts, tokensOfPart } from './measure';
import { secretsIn } from './secrets/scan';
import { textDiff } from './text-diff';

const inspectSegmented = (request: SegmentedRequest, window: Window, known?: Known) =>
  inspect(joined(request), window, known);

/** The work that is too slow for the editor's thread. Arguments and results are plain data, so a worker can do it. */
export const bodyAnalyst = {
  inspect,
  /** For the request that the user is changing. A worker keeps the last one, and is sent only what differs. */
  inspectUnsent: inspectSegmented,
  size: async (request: Request): Promise<Size> => sizeOf(await inspect(request, { reserve: 0 })),
  tokensOfPart,
  countTexts,
  secretsIn,
  factsMissing,
  textDiff: (before: string, after: string) => Promise.resolve(textDiff(before, after)),
};
export type Analyst = typeof bodyAnalyst;

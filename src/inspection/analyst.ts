import { factsMissing } from './facts';
import { countTexts, inspect, tokensOfPart } from './inspect';
import { holdsSecret } from './secrets';

/** The work that is too slow for the editor's thread. Arguments and results are plain data, so a worker can do it. */
export const analyst = { inspect, tokensOfPart, countTexts, holdsSecret, factsMissing };
export type Analyst = typeof analyst;

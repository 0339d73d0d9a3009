import { factsMissing } from './facts';
import { maskedCopy, recognise, withChoices } from './foreign';
import { inspect } from './inspect';
import { countTexts, tokensOfPart } from './measure';
import { secretsIn } from './secrets/scan';

/** The work that is too slow for the editor's thread. Arguments and results are plain data, so a worker can do it. */
export const analyst = {
  inspect,
  tokensOfPart,
  countTexts,
  secretsIn,
  factsMissing,
  recognise,
  withChoices,
  maskedCopy,
};
export type Analyst = typeof analyst;

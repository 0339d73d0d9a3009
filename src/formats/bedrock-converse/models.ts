/** What the makers' models differ in, behind the one format. */
import { familyOf } from '../../models/billing';
import { refusesForcedCalls } from '../refusals/claude';

export const isClaude = (model: string): boolean => familyOf(model).rules.maker === 'anthropic';
export const isNova = (model: string): boolean => model.includes('amazon.nova');

/** Llama refuses a turn that has both a tool's result and words of the user's. */
export const wantsResultsAlone = (model: string): boolean => model.includes('meta.llama');

/** Any other model refuses a request that has a cache point. */
export const takesCachePoints = (model: string): boolean =>
  isNova(model) || /claude-(3-7|3-5-haiku|[a-z]+-\d)/.test(model);

export const takesResultStatus = (model: string): boolean => isClaude(model) || isNova(model);
export const takesForcedCalls = (model: string): boolean =>
  isNova(model) || (isClaude(model) && !refusesForcedCalls(model));

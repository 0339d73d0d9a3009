/** The configuration's severities and budgets. */
import * as z from 'zod';
import { layerIds } from '../shared/layers';

export const ruleIds = [
  'secret',
  'overflow',
  'budget',
  'unpaired-call',
  'invalid-tool',
  'refused',
  'injected-instruction',
  'cache-break',
  'uncached-breakpoint',
  'large-part',
  'duplicate',
  'unused-tools',
  'instructions-missing',
  'vague-tool',
  'empty-result',
  'movable-rule',
  'long-context',
  'similar-examples',
] as const;
export type RuleId = (typeof ruleIds)[number];

export const severities = ['error', 'warning', 'hint'] as const;
export type Severity = (typeof severities)[number];

export const severitiesSchema = z.partialRecord(z.enum(ruleIds), z.enum([...severities, 'off']));
export const budgetsSchema = z.partialRecord(z.enum(['total', ...layerIds]), z.int().nonnegative());

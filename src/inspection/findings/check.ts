/** Runs the rules, and gives their findings the severities and the order that the user sees. */
import { severities } from '../../workspace/check-config';
import { readConfig, type Config } from '../../workspace/config';
import { envSecrets } from '../../workspace/env-secrets';
import type { Workspace } from '../../workspace/workspace';
import { sourceLine, type Finding, type Inspection } from '../inspection';
import type { Body, Checks, Figures, Rule } from './rule';
import { budget } from './rules/budget';
import { cacheBreak } from './rules/cache-break';
import { duplicate } from './rules/duplicate';
import { emptyResult } from './rules/empty-result';
import { injectedInstruction } from './rules/injected-instruction';
import { instructionsMissing } from './rules/instructions-missing';
import { largePart } from './rules/large-part';
import { longContext } from './rules/long-context';
import { movableRule } from './rules/movable-rule';
import { overflow } from './rules/overflow';
import { invalidTool } from './rules/refusals/invalid-tool';
import { refused } from './rules/refusals/refused';
import { unpairedCall } from './rules/refusals/unpaired-call';
import { secret } from './rules/secret';
import { similarExamples } from './rules/similar-examples';
import { uncachedBreakpoint } from './rules/uncached-breakpoint';
import { unusedTools } from './rules/unused-tools';
import { vagueTool } from './rules/vague-tool';

export const bodyRules = [
  secret,
  unpairedCall,
  invalidTool,
  refused,
  injectedInstruction,
  largePart,
  duplicate,
  unusedTools,
  instructionsMissing,
  vagueTool,
  emptyResult,
  movableRule,
  similarExamples,
];
export const figureRules = [overflow, budget, cacheBreak, uncachedBreakpoint, longContext];

function run<Subject>(rules: readonly Rule<Subject>[], subject: Subject): Finding[] {
  return rules.flatMap(({ id: rule, severity, find }) =>
    find(subject).map(
      ({ message, part, at, about = part?.key ?? '', tokens = 0, fixes = [], place: given, bodyPath }) => {
        const place = part?.source && {
          file: part.source.file,
          path: part.source.path,
          line: sourceLine(part, at ?? 0),
        };
        return {
          rule,
          severity,
          message,
          key: `${rule}/${about}`,
          tokens,
          part: part?.key,
          at,
          place: given ?? place,
          bodyPath,
          fixes,
        };
      },
    ),
  );
}

/** A large part that is a second copy needs removing, not trimming. */
export function findInBody(body: Body): Finding[] {
  const all = run(bodyRules, body);
  const copies = new Set(all.flatMap(({ rule, part }) => (rule === 'duplicate' ? [part] : [])));
  return all.filter(({ rule, part }) => rule !== 'large-part' || !copies.has(part));
}

export const noChecks: Checks = { secrets: [], orders: [], severities: {}, budgets: {} };

/** Where folders differ, the first holds. A broken configuration is reported elsewhere. */
export async function checksOf(workspace: Workspace): Promise<Checks> {
  const configs = await Promise.all(
    workspace.folders.map((folder) => readConfig(workspace, folder).catch((): Config => ({}))),
  );
  return {
    secrets: await envSecrets(workspace),
    orders: configs.flatMap(({ toolRules = [] }) => toolRules.map(({ text }) => text)),
    severities: configs.reduceRight<Checks['severities']>((all, { findings }) => ({ ...all, ...findings }), {}),
    budgets: configs.reduceRight<Checks['budgets']>((all, { budgets }) => ({ ...all, ...budgets }), {}),
  };
}

/** Completes the findings of a fresh inspection: the worst first, and of those the costliest. */
export function withFindings(
  { inspection, forecast }: Omit<Figures, 'budgets'>,
  checks: Checks,
  dismissedKeys: ReadonlySet<string> = new Set(),
): Inspection {
  const rank = ({ severity, rule }: Finding) =>
    rule === 'secret' && severity === 'error' ? -1 : severities.indexOf(severity);
  const all = [...inspection.findings, ...run(figureRules, { inspection, forecast, budgets: checks.budgets })]
    .flatMap((finding) => {
      const severity = checks.severities[finding.rule] ?? finding.severity;
      return severity === 'off' ? [] : { ...finding, severity };
    })
    .sort((a, b) => rank(a) - rank(b) || b.tokens - a.tokens);
  return {
    ...inspection,
    findings: all.filter(({ key }) => !dismissedKeys.has(key)),
    dismissed: all.filter(({ key }) => dismissedKeys.has(key)),
  };
}

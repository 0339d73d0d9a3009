/** "When X, do Y", kept out of the prompt until X happens. */
import { searchEach } from '../../workspace/pattern';
import type { Rule } from '../../workspace/tool-config';
import { exampleFor } from './arguments';
import { callText, type Input, type Tool } from './tool';

type CallPattern = Pick<Rule, 'tool' | 'arguments'>;

/** When calls last succeeded, in milliseconds since the epoch, by `keyOf` a pattern that they matched. */
export type CallTimes = Readonly<Record<string, number>>;

const keyOf = (pattern: CallPattern) => JSON.stringify([pattern.tool, pattern.arguments ?? {}]);

function matches(pattern: CallPattern, name: string, input: Input): boolean {
  return (
    pattern.tool === name &&
    Object.entries(pattern.arguments ?? {}).every(([argument, source]) => {
      const value = input[argument];
      return (
        value !== undefined &&
        searchEach(new RegExp(source), [typeof value === 'string' ? value : JSON.stringify(value)])[0] !== -1
      );
    })
  );
}

/** What to remember of a call that has just succeeded. */
export function timesOf(rules: readonly Rule[], name: string, input: Input, now: number): CallTimes {
  const patterns = [{ tool: name }, ...rules.flatMap(({ after }) => after ?? [])].filter((pattern) =>
    matches(pattern, name, input),
  );
  return Object.fromEntries(patterns.map((pattern) => [keyOf(pattern), now]));
}

export interface Fired {
  /** See `statement`. */
  readonly rule: string;
  readonly text: string;
  readonly blocks: boolean;
}

export function firedBy(
  rules: readonly Rule[],
  tools: readonly Tool[],
  name: string,
  input: Input,
  times: CallTimes,
  now: number,
): Fired[] {
  return rules.flatMap((rule): Fired[] => {
    if (!matches(rule, name, input)) return [];
    const { after, level, text } = rule;
    const hours = after && (now - (times[keyOf(after)] ?? -Infinity)) / 3_600_000;
    if (hours !== undefined && hours !== Infinity && hours <= (after?.withinHours ?? Infinity)) return [];
    const earlier = tools.find((tool) => tool.name === after?.tool);
    const since =
      hours === Infinity
        ? 'has not run'
        : `last ran ${Number(hours?.toFixed(1))} hours ago, and the limit is ${after?.withinHours}`;
    const unmet = after ? ` ${after.tool}${condition(after)} ${since}.` : '';
    const first = after && callText(after.tool, earlier ? exampleFor(earlier) : {});
    const words = {
      hint: `Hint: ${text}${unmet}`,
      suggestion: `Suggestion: ${text}${unmet}${first ? ` You can call ${first}.` : ''}`,
      requirement: `Blocked: ${name} did not run. ${text}${unmet} Call ${first}, then call ${name} again.`,
      stop: `Blocked: ${name} did not run, and never will with these arguments. ${text} Do not work around this: tell the user.`,
    };
    return [{ rule: statement(rule), text: words[level], blocks: level === 'requirement' || level === 'stop' }];
  });
}

function condition(pattern: CallPattern): string {
  const conditions = Object.entries(pattern.arguments ?? {}).map(
    ([argument, source]) => `${argument} matching ${source}`,
  );
  return conditions.length ? ` with ${conditions.join(' and ')}` : '';
}

/** The rule as a system prompt would have to state it. This also names it in the log. */
export function statement(rule: Rule): string {
  const { after, level, text } = rule;
  const call = rule.tool + condition(rule);
  const earlier =
    after && after.tool + condition(after) + (after.withinHours ? ` in the last ${after.withinHours} hours` : '');
  if (level === 'stop' || level === 'requirement')
    return `Never call ${call}${earlier ? ` without ${earlier}` : ''}. ${text}`;
  return `When you call ${call}${earlier ? ` without ${earlier}` : ''}: ${text}`;
}

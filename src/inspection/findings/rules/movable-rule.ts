/** A rule about one tool is paid for in every round. As a tool rule it arrives only when that tool is called. */
import { excerpt } from '../../../request/part';
import { digestOf } from '../../../request/request';
import { figure } from '../../../shared/numbers';
import { remembered } from '../../../tokens/remembered';
import { literalPattern } from '../../../workspace/literal-pattern';
import type { Rule as ToolRule } from '../../../workspace/tool-config';
import type { Body, Found, Rule } from '../rule';

const when = /^(when|whenever|before|after) ([^,]{3,160}), (.{3,})$/i;
const never = /^(never|do not|don't) (.{3,160}?) (?:without|before) (.{3,})$/i;

const candidates = remembered((text) =>
  Array.from(
    text.matchAll(/^[ \t]*(?:[-*] |\d+\. )?((?:when|before|after|never|do not|don't)[^\n]{10,400})$/gim),
  ).flatMap(({ 1: line = '', index }) => {
    const [, word = '', trigger, rest = ''] = when.exec(line) ?? never.exec(line) ?? [];
    return trigger ? [{ line, index, trigger, rest, comesFirst: !/^(when|after)/i.test(word) }] : [];
  }),
);

/** A name that is also a plain word counts only where it is marked as a tool's. */
function mentions(clause: string, name: string): boolean {
  if (!clause.includes(name)) return false;
  const literal = literalPattern(name);
  const marked = `\`${literal}\`|\\b(call|use|invoke)(s|ing)? ${literal}\\b|\\b${literal} tool\\b`;
  return new RegExp(/[_-]|.[A-Z]/.test(name) ? `\\b${literal}\\b` : marked).test(clause);
}

function callIn(clause: string, tools: readonly string[]): Pick<ToolRule, 'tool' | 'arguments'> | undefined {
  const tool = tools.find((name) => mentions(clause, name));
  if (tool) return { tool };
  const shell = tools.find((name) => /^(run_command|bash|shell)$/i.test(name));
  const command = /`((?:git|npm|npx|pnpm|yarn|make|cargo|go|docker|kubectl|terraform|rm) [\w -]{1,40})`/.exec(
    clause,
  )?.[1];
  return shell && command ? { tool: shell, arguments: { command } } : undefined;
}

export const movableRule: Rule<Body> = {
  id: 'movable-rule',
  severity: 'hint',
  find({ parts, replies, count }) {
    const tools = parts.filter(({ tool }) => tool).map(({ label }) => label);
    const written = parts.filter(({ layer }) => tools.length && (layer === 'system' || layer === 'instructions'));
    return written.flatMap((part) =>
      candidates(part.text).flatMap(({ line, index, trigger, rest, comesFirst }): Found[] => {
        const call = callIn(trigger, tools);
        if (!call) return [];
        const after = comesFirst ? callIn(rest, tools) : undefined;
        const tokens = count(line);
        const rounds = replies + 1;
        const rule = { ...call, after, level: after ? 'requirement' : 'suggestion', text: line } as const;
        return [
          {
            message: `“${excerpt(line, 80)}” matters only when ${call.tool} is called, and costs ${figure(tokens)} tokens a round${rounds > 1 ? `, ${figure(tokens * rounds)} over ${rounds} rounds` : ''}.`,
            part,
            at: index,
            about: digestOf(line).slice(0, 12),
            tokens,
            fixes: [{ kind: 'toolRule', label: 'Draft a tool rule', rule }],
          },
        ];
      }),
    );
  },
};

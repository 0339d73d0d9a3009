/** What the Tools tab shows beside the tools: servers, calls made, and what rules and locks save. */
import type { Live } from '../../chat/prepare';
import { resultKey } from '../../chat/prompt/conversation';
import { unusableKey } from '../../chat/prompt/tools';
import { exampleFor } from '../../chat/tools/arguments';
import { statement } from '../../chat/tools/rules';
import type { Analyst } from '../../inspection/analyst';
import { toolKey } from '../../request/part';
import type { Round } from '../../rounds/transcript';
import { warningsOf } from '../hold-notices';
import type { Notice } from '../screens/common';
import type { ToolsView } from '../screens/inspector';

export async function toolsView(
  { toolbox, prompt, settings, spared }: Live,
  rounds: readonly Round[],
  analyst: Analyst,
): Promise<ToolsView> {
  const sent = new Set(prompt.flatMap(({ key, leftOut }) => (leftOut ? [] : [key])));
  const firings = rounds.flatMap(({ id, round, results }) =>
    [...results].flatMap(([index, { rules = [] }]) =>
      rules.map((fired) => ({ ...fired, round, sent: sent.has(resultKey(id, index)) })),
    ),
  );
  const statements = toolbox.rules.map(statement);
  const texts = [...statements, ...firings.map(({ text }) => text)];
  const counts = texts.length ? await analyst.countTexts(settings.model, texts) : [];
  const calls: Record<string, number> = {};
  for (const output of rounds.flatMap(({ outputs }) => outputs)) {
    if (output.kind === 'call') calls[toolKey(output.name)] = (calls[toolKey(output.name)] ?? 0) + 1;
  }
  const locked = prompt.filter(({ leftOut }) => leftOut?.kind === 'locked');
  return {
    calls,
    servers: toolbox.servers.map(({ name, status, reason, signedIn, output }) => {
      const parts = toolbox.tools.filter(({ server }) => server === name).map((tool) => toolKey(tool.name));
      return { name, status, reason, signedIn, output, parts };
    }),
    rules: toolbox.rules.map(({ level }, index) => {
      const own = firings.flatMap((firing, at) =>
        firing.rule === statements[index] ? [{ ...firing, tokens: counts[statements.length + at] ?? 0 }] : [],
      );
      const tokens = own.reduce((sum, firing) => sum + (firing.sent ? firing.tokens : 0), 0);
      return {
        statement: statements[index] ?? '',
        level,
        upFront: counts[index] ?? 0,
        tokens,
        rounds: own.map(({ round }) => round),
      };
    }),
    locked: { tools: locked.length, tokens: locked.reduce((sum, { key }) => sum + (spared.get(key) ?? 0), 0) },
    callable: toolbox.tools
      .filter(({ name }) => sent.has(toolKey(name)))
      .map((tool) => ({ name: tool.name, example: JSON.stringify(exampleFor(tool)) })),
  };
}

export function toolNotices({ toolbox: { servers, strayNames, unusable } }: Live): Notice[] {
  const messages = [
    ...servers.flatMap(({ name, status, reason, output }) =>
      status === 'failed' || status === 'needsSignIn'
        ? [`The MCP server “${name}” is left out: ${reason}.${output.trim() && ' The Tools tab has its output.'}`]
        : [],
    ),
    ...(strayNames.length
      ? [`The configuration’s rules or groups name tools that do not exist: ${strayNames.join(', ')}.`]
      : []),
  ];
  const brokenFiles = unusable
    .filter(({ isWholeFile }) => isWholeFile)
    .map(({ label, reason }): Notice => ({
      severity: 'warning',
      message: `${label} cannot be used: ${reason}.`,
      faultyPart: unusableKey(label),
    }));
  return [...brokenFiles, ...warningsOf(messages)];
}

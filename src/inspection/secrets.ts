import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';

// Its profiler keeps every mark and searches them all, so each check would be slower than the last.
secretLintProfiler.mark = () => undefined;

/** The rule that honours "secretlint-disable" comments is left out: a text must not be able to excuse itself. */
const config = {
  rules: rules.filter(({ meta }) => meta.type === 'scanner').map((rule) => ({ id: rule.meta.id, rule })),
};

/** Decides whether held text may be written to the log before the user has approved it. */
export async function holdsSecret(content: string): Promise<boolean> {
  const source = { content, filePath: 'text.txt', ext: '.txt', contentType: 'text' } as const;
  const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
  return messages.length > 0;
}

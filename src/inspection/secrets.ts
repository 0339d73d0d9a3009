/** Finds secrets by secretlint's recommended rules, by the look of a `.env` entry, and by their known values. */
import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { redactedMark } from '../prompt/redaction';
import { kept } from '../tokens/remembered';
import { isSecretEntry } from '../workspace/env-secrets';

export interface Secret {
  readonly value: string;
  /** What it looks like, such as "a GitHub token". */
  readonly kind: string;
}

// Its profiler keeps every mark and searches them all, so each check would be slower than the last.
secretLintProfiler.mark = () => undefined;

/** The rule that honours "secretlint-disable" comments is left out: a text must not be able to excuse itself. */
const config = {
  rules: rules.filter(({ meta }) => !meta.id.endsWith('filter-comments')).map((rule) => ({ id: rule.meta.id, rule })),
};

const kinds: Record<string, string> = {
  '1password': 'a 1Password token',
  anthropic: 'an Anthropic key',
  aws: 'an AWS key',
  basicauth: 'a password in a URL',
  'database-connection-string': 'a database password',
  github: 'a GitHub token',
  npm: 'an npm token',
  openai: 'an OpenAI key',
  privatekey: 'a private key',
  slack: 'a Slack token',
};

/** At the start of a line or a word, which in a tool's JSON arguments may follow an escaped line end. */
const entry = /(?<=^|[\s"':+]|\\[nt])([A-Z][A-Z\d_]{2,80})=\\?["']?([^\s"'\\`(),;]{12,500})(?![^\s"'\\;])/g;
const isCode = (value: string) => /^[A-Z_]+$|^[a-z_]+(\.[a-z_]+)+$|^[~.]?\//i.test(value) && !/\d/.test(value);

const separator = '\n\n';
const scanned = new WeakMap<object, Secret[]>();

/** One pass over all the texts, since setting secretlint up costs more than a short text does. */
async function scan(texts: readonly string[]): Promise<Secret[][]> {
  const content = separator + texts.join(separator);
  const source = { content, filePath: 'text.txt', ext: '.txt', contentType: 'text' } as const;
  const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
  const pending = messages.sort((a, b) => b.range[0] - a.range[0]);
  let start = separator.length;
  return texts.map((text) => {
    const found: Secret[] = [];
    for (let next; (next = pending.at(-1)) && next.range[0] < start + text.length; pending.pop()) {
      const value = text.slice(Math.max(0, next.range[0] - start), Math.max(0, next.range[1] - start)).trim();
      if (value && !value.includes(redactedMark))
        found.push({ value, kind: kinds[next.ruleId.replace(/^.*secretlint-rule-/, '')] ?? 'a token' });
    }
    start += text.length + separator.length;
    for (const [, name = '', value = ''] of text.includes('=') ? text.matchAll(entry) : [])
      if (isSecretEntry(name, value) && !isCode(value) && !found.some((each) => each.value.includes(value)))
        found.push({ value, kind: `the value of ${name}` });
    return found;
  });
}

let lastKnown = { values: '', found: new WeakMap<object, Secret[]>() };

/** For each text, its secrets. `known` are the values of the workspace's `.env` files. */
export async function secretsByText(texts: readonly string[], known: readonly string[]): Promise<Secret[][]> {
  const keys = texts.map(kept);
  const unseen = [...new Set(keys.filter((key) => !scanned.has(key)))];
  const found = unseen.length ? await scan(unseen.map(({ text }) => text)) : [];
  unseen.forEach((key, index) => scanned.set(key, found[index] ?? []));

  if (lastKnown.values !== known.join('\0')) lastKnown = { values: known.join('\0'), found: new WeakMap() };
  const forms = [...new Set(known.flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]))];
  return keys.map((key) => {
    const named =
      lastKnown.found.get(key) ??
      forms.filter((value) => key.text.includes(value)).map((value) => ({ value, kind: 'a value from .env' }));
    lastKnown.found.set(key, named);
    // An entry's look gives only the start of a value that has a space or a comma in it.
    const byLook = (scanned.get(key) ?? []).filter(({ value }) => !named.some((each) => each.value.includes(value)));
    return [...byLook, ...named];
  });
}

export async function secretsIn(texts: readonly string[], known: readonly string[]): Promise<string[]> {
  return [...new Set((await secretsByText(texts, known)).flat().map(({ value }) => value))];
}

/** Finds secrets by secretlint's recommended rules, by a few more shapes, and by their known values. */
import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { asInJson } from '../../formats/json';
import { redactedMark, stringsIn } from '../../request/redact';
import { firstIndexWhere } from '../../shared/lists';
import { kept, remembered } from '../../tokens/remembered';
import { unmistakableLength } from '../../workspace/credentials';
import { literalPattern } from '../../workspace/literal-pattern';
import { spotsIn } from './shapes';
import type { Spot } from './spot';

export interface Secret {
  readonly value: string;
  /** What it looks like, such as "a GitHub token". */
  readonly kind: string;
}

// Its profiler keeps every mark and searches them all, so each check would be slower than the last.
// It has no switch, so its version is pinned and this is tested.
secretLintProfiler.mark = () => undefined;

/** A text must not be able to excuse itself with a comment. The other three have stricter or wider shapes of our own. */
const unused = /-(filter-comments|privatekey|basicauth|database-connection-string)$/;
const config = { rules: rules.filter(({ meta }) => !unused.test(meta.id)).map((rule) => ({ id: rule.meta.id, rule })) };

const kinds: Record<string, string> = {
  '1password': 'a 1Password token',
  anthropic: 'an Anthropic key',
  aws: 'an AWS key',
  github: 'a GitHub token',
  npm: 'an npm token',
  openai: 'an OpenAI key',
  slack: 'a Slack token',
};

/** In JSON, such as a call's arguments, an escape hides where a word starts. Every index stays as it is. */
const unescaped = (text: string) =>
  text.replace(/(?<!\\)\\{1,8}([nrt"])/g, ({ length }, last: string) =>
    (last === 'n' ? '\n' : last === '"' ? last : ' ').padStart(length),
  );

const separator = '\n\n';

/** secretlint compares each of its messages with every other, so it gets a long text in pieces, cut between words. */
async function linted(content: string) {
  const all = [];
  const gap = /\n|(?<=[\w"']{3}),?\s(?=[\w"'])/g;
  for (let from = 0, to; from < content.length; from = to) {
    gap.lastIndex = from + 32_000;
    to = gap.exec(content)?.index ?? content.length;
    const source = {
      content: ` ${content.slice(from, to)}`,
      filePath: 'text.txt',
      ext: '.txt',
      contentType: 'text',
    } as const;
    const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
    for (const { range, ruleId, data } of messages)
      all.push({ ruleId, data, range: [from + range[0] - 1, from + range[1] - 1] as const });
  }
  return all;
}

/** One pass over all the texts, since setting secretlint up costs more than a short text does. */
async function scan(texts: readonly string[]): Promise<Secret[][]> {
  const plain = texts.map(unescaped);
  const content = separator + plain.join(separator);
  const messages = await linted(content);
  const inOrder = messages.sort((a, b) => a.range[0] - b.range[0]);
  let start = separator.length;
  let taken = 0;
  return texts.map((text, index) => {
    const spots: Spot[] = [];
    const next = firstIndexWhere(inOrder, ({ range }) => range[0] >= start + text.length);
    for (const message of inOrder.slice(taken, next)) {
      // The range of an AWS key starts at its name, so the value that a rule quotes is believed first.
      const [quoted = content.slice(...message.range)] = stringsIn(message.data);
      const from = text.indexOf(quoted.trim(), message.range[0] - start);
      const kind = kinds[message.ruleId.replace(/^.*secretlint-rule-/, '')] ?? 'a token';
      if (from >= 0) spots.push({ from, to: from + quoted.trim().length, kind });
    }
    start += text.length + separator.length;
    taken = next;
    const found = new Map<string, Secret>();
    let end = 0;
    for (const { from, to, kind } of [...spots, ...spotsIn(plain[index] ?? '')].sort(
      (a, b) => a.from - b.from || b.to - a.to,
    )) {
      const value = text.slice(from, to);
      if (to > end && value && !value.includes(redactedMark) && !found.has(value)) found.set(value, { value, kind });
      end = Math.max(end, to);
    }
    return [...found.values()];
  });
}

/** What has been found in a text: by its look, and together with the values that were known last time. */
interface TextRecord {
  readonly text: string;
  byLook?: Secret[];
  last?: { readonly knownValues: object; readonly secrets: Secret[] };
}

const recordOf = remembered((text): TextRecord => ({ text }));

/** For each text, its secrets. `known` are values that are secret wherever they stand. */
export async function secretsByText(texts: readonly string[], known: readonly string[]): Promise<Secret[][]> {
  const records = texts.map(recordOf);
  const unseen = [...new Set(records.filter(({ byLook }) => !byLook))];
  const found = unseen.length ? await scan(unseen.map(({ text }) => text)) : [];
  unseen.forEach((record, index) => (record.byLook = found[index] ?? []));

  const forms = [...new Set(known.flatMap((value) => [value, asInJson(value)]))];
  const knownValues = kept(forms.join('\0'));
  return records.map((record) => {
    if (record.last?.knownValues !== knownValues) record.last = { knownValues, secrets: withKnown(record, forms) };
    return record.last.secrets;
  });
}

/** A short value does not count as a piece of a longer word. An escape such as `\n` or `%3D` is no part of one. */
function standsIn(text: string, value: string): boolean {
  if (!text.includes(value)) return false;
  if (value.length >= unmistakableLength) return true;
  return new RegExp(String.raw`(?<=^|[^A-Za-z\d]|\\[nrt]|%\w\w|\s-[a-z])${literalPattern(value)}(?![A-Za-z\d])`).test(
    text,
  );
}

function withKnown({ text, byLook = [] }: TextRecord, known: readonly string[]): Secret[] {
  const named = known
    .filter((value) => standsIn(text, value))
    .map((value) => ({ value, kind: 'a value from .env or an earlier redaction' }));
  // An entry's look gives only the start of a value that has a space in it.
  const whole = byLook.filter(({ value }) => !named.some((each) => each.value !== value && each.value.includes(value)));
  return [...whole, ...named.filter(({ value }) => !whole.some((each) => each.value === value))];
}

export async function secretsIn(texts: readonly string[], known: readonly string[]): Promise<string[]> {
  return [...new Set((await secretsByText(texts, known)).flat().map(({ value }) => value))];
}

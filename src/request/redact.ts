/** The one redactor. It finds secrets in a text, and replaces them in plain data, in parts or in a request's bytes. */
import { createHash } from 'node:crypto';
import { nodeFinder } from '../formats/json';
import { groupBy } from '../shared/lists';
import { because, type Part } from './part';
import { readBody } from './read';
import { withBody, type Label, type Request } from './request';
import { spliced, stringNodes, withinString, type Splice } from './splice';

export const redactedMark = '[redacted]';
/** Stands for a secret that is only hidden, and is still in the request. */
export const maskedMark = '[masked]';

/** Names a secret in a choice or a finding, neither of which may hold it. Escapes and line numbers make no difference. */
export function fingerprint(secret: string): string {
  const lines =
    secret.startsWith('-----BEGIN') && secret.replace(/\\+[nrt]/g, ' ').match(/[A-Za-z\d/][A-Za-z\d+/]{39,}/g);
  return createHash('sha256')
    .update(lines ? lines.join('') : secret.replaceAll('\\', ''))
    .digest('hex')
    .slice(0, 12);
}

const shortestPiece = 8;

const indexes = new WeakMap<readonly string[], Map<string, string[]>>();

/** Those that may be in a text. Of thousands of secrets, trying each on every text would take quadratic time. */
function likelyIn(text: string, secrets: readonly string[]): string[] {
  if (secrets.length < 50) return [...secrets];
  const index =
    indexes.get(secrets) ??
    groupBy(secrets, (secret) =>
      secret.length < shortestPiece || /\s/.test(secret) ? '' : secret.slice(0, shortestPiece),
    );
  indexes.set(secrets, index);
  const found = new Set([index.get('')]);
  for (let at = 0; at < text.length; at++) found.add(index.get(text.slice(at, at + shortestPiece)));
  return [...found].flatMap((each) => each ?? []);
}

/** The changes that take the secrets out of a text, in order. Secrets that overlap get one mark. */
function redactionsIn(text: string, secrets: readonly string[], mark: string): Splice[] {
  const spans = likelyIn(text, secrets).flatMap((secret) => {
    const found = [];
    for (let from = text.indexOf(secret); secret && from >= 0; from = text.indexOf(secret, from + secret.length))
      found.push({ from, to: from + secret.length, text: mark });
    return found;
  });
  const merged: typeof spans = [];
  for (const span of spans.sort((a, b) => a.from - b.from)) {
    const last = merged.at(-1);
    if (last && span.from < last.to) last.to = Math.max(last.to, span.to);
    else merged.push(span);
  }
  return merged;
}

export function redactedText(text: string, secrets: readonly string[], mark = redactedMark): string {
  const whole = spliced(text, redactionsIn(text, secrets, mark));
  if (whole.length > 400) return whole;
  // A label is an excerpt, with its white space evened out, and may end in the middle of a secret.
  const longestFirst = likelyIn(text, secrets).sort((a, b) => b.length - a.length);
  return longestFirst.reduce((rest, secret) => {
    const even = secret.replace(/\s+/g, ' ');
    const start = rest.indexOf(even.slice(0, shortestPiece));
    const end = rest.indexOf('…', start);
    const isCut = start >= 0 && end > start && even.startsWith(rest.slice(start, end));
    return isCut ? rest.slice(0, start) + mark + rest.slice(end) : rest.replaceAll(even, mark);
  }, whole);
}

/** Plain data, with the secrets gone from every string in it. */
export function redacted<T>(data: T, secrets: readonly string[]): T {
  if (!secrets.length) return data;
  const letters = (text: unknown) =>
    String(text)
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, '');
  const isPiece = (word: unknown) =>
    secrets.some((secret) => letters(secret).includes(letters(word)) || letters(word).includes(letters(secret)));
  return JSON.parse(
    JSON.stringify(data, (key, value: unknown) => {
      // The words of a question that a search matched are pieces of it.
      if (key === 'matched' && Array.isArray(value)) return value.map(String).filter((word) => !isPiece(word));
      return typeof value === 'string' ? redactedText(value, secrets) : value;
    }),
  ) as T;
}

export const stringsIn = (data: unknown): string[] => {
  if (typeof data === 'string') return [data];
  if (typeof data !== 'object' || !data) return [];
  return Object.entries(data).flatMap(([key, value]) => (key === 'base64' ? [] : stringsIn(value)));
};

/** Why reasoning is left out whole. */
export const holdsRedactedSecret = because('it holds a redacted secret, and signed reasoning cannot be changed');

export function redactedParts(parts: readonly Part[], secrets: readonly string[]): readonly Part[] {
  if (!secrets.length) return parts;
  return parts.map((part) => {
    if (!stringsIn(part.content).some((text) => secrets.some((secret) => text.includes(secret))))
      return { ...part, label: redactedText(part.label, secrets) };
    const clean = { ...redacted(part, secrets), notes: [...(part.notes ?? []), 'redacted'] };
    return part.content.kind === 'reasoning' ? { ...clean, leftOut: holdsRedactedSecret } : clean;
  });
}

/** The secrets are replaced where they stand in the body. One that will be sent must keep its signed blocks as they are. */
export function redactedRequest(request: Request, secrets: readonly string[], purpose: 'send' | 'log'): Request {
  if (!secrets.length) return request;
  const mark = purpose === 'send' ? redactedMark : maskedMark;
  const nodeAt = nodeFinder(request.body);
  const stringsAt = (path: string) => [nodeAt(path) ?? []].flat().flatMap(stringNodes);
  const blocks = readBody(request).reading.messages.flatMap((message) => message.blocks);
  const signed = blocks.filter((block) => purpose === 'send' && block.kind === 'reasoning' && block.sealed);
  const untouchable = new Set(signed.flatMap(({ path }) => stringsAt(path)));
  const splices = stringsAt('')
    .filter((node) => !untouchable.has(node))
    .flatMap((node) => withinString(request.body, node, redactionsIn(String(node.value), secrets, mark)));

  const redactionsAt = new Map(blocks.map(({ path, text }) => [path, redactionsIn(text, secrets, mark)]));
  const labels = redacted(request.labels, secrets).map((label): Label => {
    const { path, range } = label.place ?? {};
    if (!path || !range) return label;
    const moved = (index: number) =>
      (redactionsAt.get(path) ?? [])
        .filter(({ from }) => from < index)
        .reduce((at, { from, to }) => at + mark.length - (Math.min(to, index) - from), index);
    return { ...label, place: { path, range: [moved(range[0]), moved(range[1])] } };
  });
  return withBody({ ...request, labels }, spliced(request.body, splices));
}

/** Whether a text could be the other with secrets taken out. */
export function isRedactionOf(text: string, original: string): boolean {
  const [first = '', ...pieces] = text.split(redactedMark);
  const last = pieces.pop();
  if (last === undefined) return text === original;
  let at = first.length;
  for (const piece of pieces) {
    at = original.indexOf(piece, at);
    if (at < 0) return false;
  }
  return original.startsWith(first) && original.endsWith(last);
}

import { readBody } from '../formats/formats';
import { nodeFinder } from '../formats/json';
import { literalPattern } from '../workspace/literal-pattern';
import { maskedMark, redacted, redactedMark } from './redact';
import { digestOf, type Request } from './request';
import { spliced, stringNodes, withinString, type Splice } from './splice';

/** Someone else's request with the secrets replaced where they stand. One that will be sent must keep its signed blocks. */
export function redactRequest(request: Request, secrets: readonly string[], purpose: 'send' | 'log'): Request {
  if (!secrets.length) return request;
  const mark = purpose === 'send' ? redactedMark : maskedMark;
  const pattern = new RegExp(
    secrets
      .toSorted((a, b) => b.length - a.length)
      .map(literalPattern)
      .join('|'),
    'g',
  );
  const changesIn = (text: string): Splice[] =>
    Array.from(text.matchAll(pattern), ({ 0: { length }, index }) => ({
      from: index,
      to: index + length,
      text: mark,
    }));
  const nodeAt = nodeFinder(request.body);
  const stringsAt = (path: string) => [nodeAt(path) ?? []].flat().flatMap(stringNodes);
  const blocks = readBody(request).reading.messages.flatMap((message) => message.blocks);
  const signed = new Set(
    blocks.flatMap((block) =>
      purpose === 'send' && block.kind === 'reasoning' && block.sealed ? stringsAt(block.path) : [],
    ),
  );
  const body = spliced(
    request.body,
    stringsAt('').flatMap((node) =>
      signed.has(node) ? [] : withinString(request.body, node, changesIn(String(node.value))),
    ),
  );

  const texts = new Map(blocks.map(({ path, text }) => [path, text]));
  const labels = redacted(request.labels, secrets).map((label) => {
    const { path, range } = label.place ?? {};
    if (!path || !range) return label;
    const moved = (index: number) => (texts.get(path) ?? '').slice(0, index).replace(pattern, mark).length;
    return { ...label, place: { path, range: [moved(range[0]), moved(range[1])] as [number, number] } };
  });
  return { ...request, body, digest: digestOf(body), labels };
}

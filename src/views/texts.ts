/** The texts behind the inspector's rows, which a webview asks for a page at a time. */
import type { Analyst } from '../inspection/analyst';
import { partsOf, type Inspection } from '../inspection/inspection';
import { editableText } from '../prompt/choices';
import { plainText } from '../prompt/part';
import type { TextPage, TextTarget, WebviewMessage } from '../protocol';
import { sliceOf } from '../wire/json';
import { describeImage } from '../workspace/image';
import { literalPattern } from '../workspace/pattern';
import type { Shown } from './request-view';

const pageCharacters = 100_000;
const pageTokens = 5000;

type TextRequest = Omit<Extract<WebviewMessage, { type: 'readText' }>, 'type' | 'ticket'>;

export function wholeText({ request, inspection, prompt }: Shown, target: TextTarget): string {
  if (target.kind === 'toolText') return inspection.toolText;
  if ('pretty' in target) {
    const exact = target.kind === 'body' ? request.body : toolsPayload(request.body, inspection);
    return target.pretty && exact ? JSON.stringify(JSON.parse(exact), null, 2) : exact;
  }
  const unsent = prompt?.find(({ id }) => id === target.id);
  if (target.kind === 'editable') return (unsent && editableText(unsent.content)) ?? '';
  if (unsent?.leftOut) return plainText(unsent.content);
  return partsOf(inspection).find(({ id }) => id === target.id)?.text ?? '';
}

/** The `tools` field as it stands in the body. Where tools lie elsewhere too, all of them as one list. */
function toolsPayload(body: string, inspection: Inspection): string {
  const tools = partsOf(inspection).filter(({ tool }) => tool);
  return tools.every(({ path }) => path?.startsWith('tools'))
    ? sliceOf(body, 'tools')
    : `[${tools.map(({ text }) => text).join(',')}]`;
}

export async function textPage(shown: Shown, { target, page, find }: TextRequest, analyst: Analyst): Promise<TextPage> {
  if (target.kind === 'tokens') {
    const tokens = await analyst.tokensOfPart(shown.request, target.id);
    const place = pageAt(page, tokens.length, pageTokens);
    return { ...place, pieces: tokens.slice(place.page * pageTokens, (place.page + 1) * pageTokens) };
  }
  const base64 =
    target.kind === 'part' ? partsOf(shown.inspection).find(({ id }) => id === target.id)?.image : undefined;
  const image = base64 && describeImage(Buffer.from(base64, 'base64'));
  if (image) return { pieces: [], page: 0, pages: 1, image: `data:${image.mediaType};base64,${base64}` };
  const text = wholeText(shown, target);
  return target.kind === 'editable' ? { pieces: [text], page: 0, pages: 1 } : searchedPage(text, page, find);
}

/** With a search, the page is the one that holds the chosen match. */
export function searchedPage(text: string, wanted: number, find: TextRequest['find']): TextPage {
  const pattern = find?.query && new RegExp(literalPattern(find.query), 'gi');
  const starts = pattern ? Array.from(text.matchAll(pattern), ({ index }) => index) : [];
  const match = starts.length ? (((find?.match ?? 0) % starts.length) + starts.length) % starts.length : 0;
  const current = starts[match];
  const place = pageAt(
    current === undefined ? wanted : Math.floor(current / pageCharacters),
    text.length,
    pageCharacters,
  );
  // A page never ends between the halves of a surrogate pair.
  const edge = (page: number) =>
    page * pageCharacters - Number((text.codePointAt(page * pageCharacters - 1) ?? 0) > 0xffff);
  const [from, to] = [edge(place.page), edge(place.page + 1)];
  const onPage = starts.filter((start) => start >= from && start < to);
  const cuts = [from, ...onPage.flatMap((start) => [start, start + (find?.query.length ?? 0)]), to];
  const pieces = cuts.slice(1).map((end, index) => text.slice(cuts[index], end));
  const found = { total: starts.length, match, piece: onPage.indexOf(current ?? -1) * 2 + 1 };
  return { ...place, pieces, ...(pattern && { found }) };
}

function pageAt(wanted: number, length: number, size: number): { page: number; pages: number } {
  const pages = Math.max(1, Math.ceil(length / size));
  return { page: Math.min(wanted, pages - 1), pages };
}

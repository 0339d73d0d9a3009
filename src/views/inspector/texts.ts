/** The texts behind the inspector's rows, which a webview asks for a page at a time. */
import { sliceOf } from '../../formats/json';
import type { Analyst } from '../../inspection/analyst';
import { partsOf, type InspectedPart, type Inspection } from '../../inspection/inspection';
import { editableText } from '../../request/edit';
import { plainText } from '../../request/part';
import { describeImage } from '../../workspace/image';
import type { TextTarget } from '../protocol';
import type { TextPage } from '../screens/inspector';
import { pageAt, searchedPage, type TextRequest } from './pages';
import type { Shown } from './request-view';

const pageTokens = 5000;

export function wholeText({ request, inspection, prompt }: Shown, target: TextTarget): string {
  if (target.kind === 'toolText') return inspection.toolText;
  if ('pretty' in target) {
    const exact = target.kind === 'body' ? request.body : toolsPayload(request.body, inspection);
    return target.pretty && exact ? JSON.stringify(JSON.parse(exact), null, 2) : exact;
  }
  const unsent = prompt?.find(({ key }) => key === target.key);
  if (target.kind === 'editable') return (unsent && editableText(unsent.content)) ?? '';
  if (unsent?.leftOut) return plainText(unsent.content);
  return partsOf(inspection).find(({ key }) => key === target.key)?.text ?? '';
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
    const tokens = await analyst.tokensOfPart(shown.request, target.key);
    const place = pageAt(page, tokens.length, pageTokens);
    return { ...place, pieces: tokens.slice(place.page * pageTokens, (place.page + 1) * pageTokens) };
  }
  const image = target.kind === 'part' && imageUrl(partsOf(shown.inspection).find(({ key }) => key === target.key));
  if (image) return { pieces: [], page: 0, pages: 1, image };
  const text = wholeText(shown, target);
  return target.kind === 'editable' ? { pieces: [text], page: 0, pages: 1 } : searchedPage(text, page, find);
}

export function imageUrl(part: InspectedPart | undefined): string | undefined {
  const image = part?.image && describeImage(Buffer.from(part.image, 'base64'));
  return image ? `data:${image.mediaType};base64,${part.image}` : undefined;
}

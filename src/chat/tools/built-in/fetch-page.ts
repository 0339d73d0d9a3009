import { convert } from 'html-to-text';
import { MIMEType } from 'node:util';
import * as z from 'zod';
import { InputError, reasonOf, rootCause } from '../../../workspace/errors';
import { checkSize } from '../../../workspace/text-file';
import { callText, defineTool, type ToolContext } from '../tool';

const largestPageBytes = 5 * 1024 * 1024;
const mostRedirects = 5;
const pageCharacters = 24_000;

export const fetchPage = defineTool({
  name: 'fetch_page',
  description:
    'Fetch a web page as plain text, such as documentation that you have the address of. The user approves each host.',
  acts: true,
  input: z.object({
    url: z.string().describe('An http or https address'),
    offset: z.int().min(0).optional().describe('Characters to skip, to continue a page that was cut'),
  }),
  async run({ url, offset = 0 }, context) {
    const response = await follow(url, context);
    const text = await textOf(response);
    if (!response.ok)
      throw new InputError(`${url} answered HTTP ${response.status}: ${text.slice(0, 300) || 'with no text'}`);
    const end = offset + pageCharacters;
    const rest = end < text.length ? `\n[Cut. For the rest, call ${callText('fetch_page', { url, offset: end })}]` : '';
    return text.slice(offset, end).trim()
      ? text.slice(offset, end) + rest
      : 'The page was fetched, and has no text here. It may need scripts to show any.';
  },
});

/** A redirect can lead to a host that the user has not approved, so each is followed by hand. */
async function follow(address: string, { permit, signal }: ToolContext): Promise<Response> {
  const approved = new Set<string>();
  let url = URL.canParse(address) ? new URL(address) : undefined;
  for (let redirects = 0; redirects <= mostRedirects; redirects++) {
    if (!url || !/^https?:$/.test(url.protocol)) throw new InputError('an address must start with http:// or https://');
    const { host, href } = url;
    if (!approved.has(host)) await permit({ title: `Fetch from ${host}?`, subject: href, scope: `fetch:${host}` });
    approved.add(host);
    const options = { redirect: 'manual', signal: AbortSignal.any([signal, AbortSignal.timeout(30_000)]) } as const;
    const response: Response = await fetch(url, options).catch((error: unknown) => {
      throw new InputError(`${host} could not be reached (${reasonOf(rootCause(error))})`);
    });
    const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
    if (!location) return response;
    await response.body?.cancel();
    url = new URL(location, url);
  }
  throw new InputError(`${address} redirects more than ${mostRedirects} times`);
}

async function textOf(response: Response): Promise<string> {
  const type = new MIMEType(response.headers.get('content-type') ?? 'text/plain');
  if (type.type !== 'text' && !/json|xml|javascript|yaml/.test(type.subtype)) {
    await response.body?.cancel();
    throw new InputError(`only text can be fetched, and this is ${type.essence}`);
  }
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    checkSize((bytes += chunk.length), largestPageBytes);
    chunks.push(chunk);
  }
  const text = new TextDecoder(type.params.get('charset') ?? 'utf-8').decode(Buffer.concat(chunks));
  const selectors = [
    // By default cells would run together, and headings would be put in capitals.
    { selector: 'table', format: 'dataTable', options: { uppercaseHeaderCells: false } },
    ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } })),
    { selector: 'img', format: 'skip' },
    { selector: 'a', options: { hideLinkHrefIfSameAsText: true, noAnchorUrl: true } },
  ];
  return type.subtype.includes('html')
    ? convert(text, { wordwrap: false, selectors, limits: { maxDepth: 200 } })
    : text;
}

import type { BodyWriter, Encodable, Place } from '../formats/encoding';
import type { HttpHeaders } from '../formats/format';
import { formats } from '../formats/formats';
import { isObject, type JsonObject } from '../formats/json';
import type { ModelSettings } from '../formats/model-settings';
import type { Listed } from '../models/catalogue';
import { memoised } from '../shared/memoised';
import { infoOf, type Prompt } from './part';
import type { Request } from './request';
import { escapeInTurns, joined, outlineOf, segmentsOf, type Outline, type SegmentedRequest } from './segments';

export function endpointUrl(baseUrl: string, path: string): string {
  const url = new URL(baseUrl);
  const [route = '', query] = path.split('?');
  url.pathname = url.pathname.replace(/\/+$/, '') + route;
  if (query) url.search += `${url.search && '&'}${query}`;
  return url.href;
}

export const requestUrl = (settings: ModelSettings): string =>
  endpointUrl(settings.baseUrl, formats[settings.format].pathFor(settings.model));

/** The user's own window and prices hold for any request to a model that they have set up. */
export function modelAt({ model, url }: { model: string; url: string }, models: readonly ModelSettings[]): Listed {
  // A request from a file has no address, so a model of the same name lends its figures.
  const hostOf = (address: string) => URL.parse(address)?.host;
  const named = models.filter((each) => each.model === model);
  const own =
    named.find((each) => !url || requestUrl(each) === url) ??
    named.find((each) => hostOf(each.baseUrl) === hostOf(url));
  return own ?? { model, baseUrl: url || undefined };
}

/** The user's own headers come last. Betas are a list, so theirs are added to those that the format asks for. */
export function headersFor(settings: ModelSettings, parts: readonly Encodable[], accept: string): HttpHeaders {
  const headers: Record<string, string> = { accept, ...formats[settings.format].headers?.(settings, parts) };
  for (const [given, value] of Object.entries(settings.headers ?? {})) {
    const name = given.toLowerCase();
    headers[name] = name.endsWith('-beta') && headers[name] ? `${headers[name]},${value}` : value;
  }
  return headers;
}

const labelOf = memoised(infoOf);

/** The one place where a body is serialised. `reserve` is the output limit in a format that must have one. */
export const seal = (prompt: Prompt, settings: ModelSettings, reserve: number): Request =>
  sealed(encoded(prompt, settings, reserve));

/** The same with pauses for other work. Escaping a million new tokens at one go would stall the editor. */
export async function sealInTurns(prompt: Prompt, settings: ModelSettings, reserve: number): Promise<Request> {
  const request = encoded(prompt, settings, reserve);
  await escapeInTurns(request.outline);
  return sealed(request);
}

/** A request whose long texts are yet to be escaped. */
type Encoded = Omit<SegmentedRequest, 'segments'> & { readonly outline: Outline };

const sealed = ({ outline, ...rest }: Encoded): Request => joined({ segments: segmentsOf(outline), ...rest });

function encoded(prompt: Prompt, settings: ModelSettings, reserve: number): Encoded {
  const format = formats[settings.format];
  const sent = prompt.filter((part) => !part.leftOut);
  const places = new Map<string, Place>();
  const outline = outlineOf((text) => {
    const writer: BodyWriter = { text, place: (key, place) => places.set(key, place) };
    return merged({ ...format.encode(sent, settings, writer, reserve) }, settings.extraBody ?? {});
  });
  return {
    format: settings.format,
    url: requestUrl(settings),
    headers: { 'content-type': 'application/json', ...headersFor(settings, sent, format.framing.mediaType) },
    outline,
    labels: prompt.map((part) => labelOf(part)),
    places: JSON.stringify(prompt.map(({ key }) => places.get(key))),
  };
}

/** Objects merge and `null` removes a field, as in a JSON merge patch. */
function merged(base: JsonObject, extra: JsonObject): JsonObject {
  const result = { ...base };
  for (const [key, value] of Object.entries(extra)) {
    const old = base[key];
    result[key] = isObject(old) && isObject(value) ? merged(old, value) : (value ?? undefined);
  }
  return result;
}

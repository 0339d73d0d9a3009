import type { Places } from '../formats/format';
import { formats } from '../formats/formats';
import { isObject, type JsonObject } from '../formats/json';
import type { ModelSettings } from '../formats/model-settings';
import type { Listed } from '../models/catalogue';
import type { Prompt } from './part';
import { digestOf, type Request } from './request';

export function endpointUrl(baseUrl: string, path: string): string {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, '') + path;
  return url.href;
}

export const requestUrl = (settings: ModelSettings): string =>
  endpointUrl(settings.baseUrl, formats[settings.format].path);

/** The user's own window and prices hold for any request to a model that they have set up. */
export function modelAt({ model, url }: { model: string; url: string }, models: readonly ModelSettings[]): Listed {
  return models.find((each) => each.model === model && requestUrl(each) === url) ?? { model, baseUrl: url };
}

/** The one place where a body is serialised. `reserve` is the output limit in a format that must have one. */
export function seal(prompt: Prompt, settings: ModelSettings, reserve: number): Request {
  const format = formats[settings.format];
  const sent = prompt.filter((part) => !part.leftOut);
  const places: Places = new Map();
  const encoded = format.encode(sent, settings, places, reserve);
  const body = JSON.stringify(merged({ ...encoded }, settings.extraBody ?? {}));
  return {
    format: settings.format,
    url: requestUrl(settings),
    headers: { 'content-type': 'application/json', accept: 'text/event-stream', ...format.headers?.(settings, sent) },
    body,
    digest: digestOf(body),
    labels: prompt.map(
      ({ content: _content, needs: _needs, turn: _turn, unbound: _unbound, files: _files, from: _from, ...info }) => ({
        place: places.get(info.key),
        ...info,
      }),
    ),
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

/** What a model server on the user's own machine or network says of itself. These calls carry no prompt. */
import { editorFormatId } from '../../formats/formats';
import { countOf, listOf, objectOf } from '../../formats/json';
import type { ModelSettings } from '../../formats/model-settings';
import { endpointUrl } from '../seal';
import { callForJson } from './http';

export interface LocalServer {
  readonly kind: 'llama.cpp' | 'Ollama' | 'LM Studio' | 'vLLM';
  /** The window that the model is really loaded with. Ollama and LM Studio tell it only while the model is loaded. */
  readonly window?: number;
}

const localHost =
  /^(127\.|10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.)[\d.]+$|^\[::1\]$|^[\w-]+$|\.(local|localhost|internal|lan)$/;

/** These servers keep their own paths beside `/v1`. */
export const rootUrl = (baseUrl: string, path: string): string =>
  endpointUrl(baseUrl.replace(/\/v1\/?(?=$|\?)/, ''), path);

export async function askLocalServer(
  { baseUrl, model, format }: ModelSettings,
  key: string | undefined,
): Promise<LocalServer | undefined> {
  if (format === editorFormatId || !localHost.test(new URL(baseUrl).hostname)) return undefined;
  const signal = AbortSignal.timeout(1000);
  const get = (url: string) =>
    callForJson({ url, headers: { accept: 'application/json' } }, { key }, signal).then(objectOf, () => objectOf({}));
  const entry = (list: unknown, field: string) =>
    listOf(list)
      .map(objectOf)
      .find((each) => each[field] === model || each[field] === `${model}:latest`) ?? {};
  const [props, running, studio, models] = await Promise.all([
    get(rootUrl(baseUrl, '/props')),
    get(rootUrl(baseUrl, '/api/ps')),
    get(rootUrl(baseUrl, '/api/v0/models')),
    get(endpointUrl(baseUrl, '/models')),
  ]);
  const found = (kind: LocalServer['kind'], window: unknown) => ({ kind, window: countOf(window) || undefined });
  if (props.default_generation_settings) return found('llama.cpp', objectOf(props.default_generation_settings).n_ctx);
  if (running.models) return found('Ollama', entry(running.models, 'name').context_length);
  if (entry(studio.data, 'id').max_context_length)
    return found('LM Studio', entry(studio.data, 'id').loaded_context_length);
  const { max_model_len: length } = entry(models.data, 'id');
  return length ? found('vLLM', length) : undefined;
}

const freshMilliseconds = 10_000;

/** Waits only for a model's first answer. After that the last answer stands while a new one is fetched. */
export function localServers(keyFor: (baseUrl: string) => Promise<string | undefined>, onChange: () => void) {
  const known = new Map<string, { at: number; server: Promise<LocalServer | undefined> }>();
  return (settings: ModelSettings): Promise<LocalServer | undefined> => {
    const id = `${settings.baseUrl} ${settings.model}`;
    const ask = async () => askLocalServer(settings, await keyFor(settings.baseUrl).catch(() => undefined));
    const last = known.get(id) ?? { at: Date.now(), server: ask() };
    known.set(id, last);
    if (Date.now() - last.at > freshMilliseconds) {
      last.at = Date.now();
      void Promise.all([last.server, ask()]).then(([before, now]) => {
        // A busy server may not answer, and Ollama unloads an idle model. Neither changes the window.
        if (!now || (before && !now.window) || JSON.stringify(before) === JSON.stringify(now)) return;
        last.server = Promise.resolve(now);
        onChange();
      });
    }
    return last.server;
  };
}

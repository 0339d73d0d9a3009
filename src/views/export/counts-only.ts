/** Built from a list of what may stay, so that a field which is added later cannot leak text. */
import { figure } from '../../shared/numbers';
import type { RequestView, RoundCard } from '../screens/inspector';

export function requestCounts(request: RequestView): RequestView {
  const { model, format, tokens, accuracy, range, expected, window, prices, cost, cache, bytes, reply } = request;
  return {
    model,
    format,
    tokens,
    accuracy,
    range,
    expected,
    window,
    prices,
    cost,
    bytes,
    basis: ['This export holds counts and no text.'],
    cache: cache && { tokens: cache.tokens },
    cacheOptions: '',
    findings: [],
    arrivals: [],
    url: '',
    headers: {},
    digest: '',
    live: false,
    reply: reply && {
      stop: reply.stop,
      usage: reply.usage,
      cost: reply.cost,
      milliseconds: reply.milliseconds,
      outputs: [],
      retries: [],
    },
    layers: request.layers.map(({ layer, title, tokens, cached, delta, parts }) => ({
      layer,
      title,
      tokens,
      cached,
      delta,
      parts: parts
        .filter(({ leftOut }) => !leftOut)
        .map(({ tokens, uncounted }, index) => ({
          key: `${layer}/${index}`,
          layer,
          label: `Part ${index + 1}`,
          author: '',
          tokens,
          uncounted,
          editable: false,
          isImage: false,
        })),
    })),
  };
}

export const cardCounts = ({ title, size, billed, cost, compactions }: RoundCard, index: number): RoundCard => ({
  id: String(index),
  title,
  size,
  billed,
  cost,
  compactions,
  detail: billed === undefined ? '' : `billed ${figure(billed)}`,
});

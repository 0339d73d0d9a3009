/** The hosts whose Chat Completions differ from OpenAI's in what a request may hold. */

const hostOf = (url: string) => URL.parse(url)?.hostname;

/** A request from a file has no address. Then only a name that no other host gives its models tells. */
export const isMistral = (url: string, model: string): boolean =>
  url
    ? /(^|\.)mistral\.ai$/.test(hostOf(url) ?? '')
    : /^(mi[nsx]\w*tral|(code|dev|magi)stral|pixtral)-.*(latest|\d{4})$/.test(model);

export const isOpenRouter = (url: string): boolean => /(^|\.)openrouter\.ai$/.test(hostOf(url) ?? '');

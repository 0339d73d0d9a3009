import type { Unexplained } from './accuracy';

interface Counted {
  readonly tokens: number;
  readonly expected?: number;
  readonly unexplained?: Unexplained;
  readonly window: { readonly size?: number; readonly reserve: number; readonly free?: number };
}

/** How the context window is filled. A log may lack much of a request, so there the bill says how much is used. */
export function windowShares({ tokens, expected = tokens, unexplained, window }: Counted) {
  const used = unexplained ? tokens + unexplained.tokens : expected;
  return { ...window, used, free: window.free === undefined ? undefined : window.free + expected - used };
}

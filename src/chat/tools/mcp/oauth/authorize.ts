/** One sign-in in the browser. The MCP client does the discovery, the registration, PKCE and the exchange. */
import {
  auth,
  OAuthError,
  refreshAuthorization,
  type FetchLike,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import { InputError, reasonOf, rootCause } from '../../../../workspace/errors';
import { Redirect, type Browser } from './redirect';

/** What a server said when it refused a request. */
export interface Challenge {
  readonly resourceMetadataUrl?: URL;
  readonly scope?: string;
}

/** The tokens, with all that is needed to refresh them where they came from. */
export interface Grant {
  readonly discovery: OAuthDiscoveryState;
  readonly client: StoredOAuthClientInformation;
  readonly resource?: string;
  readonly tokens: StoredOAuthTokens;
}

const answerMilliseconds = 30_000;

/** It is not the transport's `fetch`, which would give the entry's headers to the authorization server. */
const fetchWithTimeout: FetchLike = (url, init) =>
  fetch(url, { ...init, signal: AbortSignal.timeout(answerMilliseconds) });

export async function authorize(
  serverUrl: string,
  challenge: Challenge,
  browser: Browser,
  signal: AbortSignal,
): Promise<Grant> {
  checkSecure(new URL(serverUrl));
  const redirect = new Redirect();
  try {
    const redirectUrl = await redirect.listen(browser);
    const learnt: { -readonly [Key in keyof Grant]?: Grant[Key] } = {};
    let verifier = '';
    let answer = new URLSearchParams();
    const provider: OAuthClientProvider = {
      redirectUrl,
      clientMetadata: {
        client_name: 'Context Inspector',
        redirect_uris: [redirectUrl],
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
        token_endpoint_auth_method: 'none',
      },
      // Its warnings quote what the authorization server said, and would go to the editor's log.
      sdkLogger: {},
      state: () => redirect.state,
      discoveryState: () => learnt.discovery,
      saveDiscoveryState(discovery) {
        checkUsable(discovery);
        learnt.discovery = discovery;
      },
      saveResourceUrl: (resource) => void (learnt.resource = resource),
      clientInformation: () => learnt.client,
      saveClientInformation: (client) => void (learnt.client = client),
      tokens: () => undefined,
      saveTokens: (tokens) => void (learnt.tokens = tokens),
      codeVerifier: () => verifier,
      saveCodeVerifier: (given) => void (verifier = given),
      async redirectToAuthorization(target) {
        checkSecure(target);
        signal.throwIfAborted();
        answer = await redirect.visit(target, redirectUrl, browser, signal);
      },
    };
    const options = { serverUrl, ...challenge, fetchFn: fetchWithTimeout };
    await auth(provider, options);
    const authorizationCode = answer.get('code');
    if (!authorizationCode) throw new OAuthError(answer.get('error') ?? '', '');
    await auth(provider, { ...options, authorizationCode, iss: answer.get('iss') ?? undefined });
    const { discovery, client, resource, tokens } = learnt;
    if (!discovery || !client || !tokens) throw new InputError('its authorization server gave no token');
    return { discovery, client, resource, tokens };
  } finally {
    redirect.close();
  }
}

/** Nothing is discovered again, so a server cannot send the refresh token somewhere new. */
export async function refreshed(grant: Grant, refreshToken: string): Promise<Grant> {
  const { discovery, client, resource } = grant;
  const tokens = await refreshAuthorization(discovery.authorizationServerUrl, {
    metadata: discovery.authorizationServerMetadata,
    clientInformation: client,
    refreshToken,
    resource,
    fetchFn: fetchWithTimeout,
  });
  return { ...grant, tokens: { scope: grant.tokens.scope, ...tokens } };
}

/** Only the code of an authorization server's error is told. Its text may quote a token, or anything a link put there. */
export function authorizationProblem(error: unknown): string {
  if (!(error instanceof OAuthError)) return reasonOf(rootCause(error));
  return `its authorization server answered ${/^[a-z_]{1,40}$/.test(error.code) ? error.code : 'with an error'}`;
}

function checkUsable({ authorizationServerMetadata: metadata }: OAuthDiscoveryState): void {
  if (metadata && !metadata.registration_endpoint)
    throw new InputError(
      'its authorization server does not let new clients register. Give the entry a token in an Authorization header',
    );
}

function checkSecure({ protocol, hostname, host }: URL): void {
  const isLoopback = ['localhost', '127.0.0.1', '[::1]'].includes(hostname);
  if (protocol !== 'https:' && !(protocol === 'http:' && isLoopback))
    throw new InputError(`a sign-in needs HTTPS, which ${protocol}//${host} does not use`);
}

/**
 * The user's sign-in at one server's URL. A transport gets its token from here and has it refreshed, but only the user
 * starts a sign-in: until then, nothing is asked of the authorization server.
 */
import {
  computeScopeUnion,
  extractWWWAuthenticateParams,
  InsufficientScopeError,
  OAuthError,
  SdkHttpError,
  UnauthorizedError,
  type AuthProvider,
} from '@modelcontextprotocol/client';
import { objectOf, parsedOrNothing } from '../../../../formats/json';
import { digestOf } from '../../../../request/request';
import { Queue } from '../../../../shared/queue';
import { InputError, rootCause } from '../../../../workspace/errors';
import { authorizationProblem, authorize, refreshed, type Challenge, type Grant } from './authorize';
import type { Browser } from './redirect';

/** The editor's secret storage, which all windows share. */
export interface SecretStore {
  get(key: string): PromiseLike<string | undefined>;
  store(key: string, value: string): PromiseLike<void>;
  delete(key: string): PromiseLike<void>;
}

/** The errors after which a refresh token is of no more use. After any other, it is kept for the next try. */
const finalErrors = ['invalid_grant', 'invalid_client', 'unauthorized_client', 'invalid_request', 'invalid_scope'];

export class Account implements AuthProvider {
  /** Whether the server's last refusal said how to authenticate, as one with OAuth must. */
  wasChallenged = false;
  /** As it was last read or written. */
  private grant: Grant | undefined;
  private challenge: Challenge = {};
  private readonly tokensSeen = new Set<string>();
  /** A refresh token may be good for one use, and a refresh must not undo a sign-out. */
  private readonly changes = new Queue();
  private readonly key: string;

  constructor(
    private readonly url: string,
    private readonly secrets: SecretStore | undefined,
  ) {
    this.key = `mcp-sign-in:${digestOf(url)}`;
  }

  get signedIn(): boolean {
    return this.grant !== undefined;
  }

  async token(): Promise<string | undefined> {
    return (await this.read())?.tokens.access_token;
  }

  /** If it returns, the transport tries once more. */
  onUnauthorized({ response }: { response: Response }): Promise<void> {
    const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
    this.challenge = { resourceMetadataUrl, scope: computeScopeUnion(this.challenge.scope, scope) };
    this.wasChallenged = response.headers.has('www-authenticate');
    const refused = this.grant?.tokens.access_token;
    return this.changes.add(() => this.replace(refused));
  }

  /** Whether a sign-in would mend this error of the transport. The next one asks for the scope that was lacking. */
  needsSignInAfter(error: unknown): boolean {
    const cause = rootCause(error);
    if (!(cause instanceof InsufficientScopeError))
      return cause instanceof UnauthorizedError || (cause instanceof SdkHttpError && cause.status === 401);
    this.challenge = {
      resourceMetadataUrl: cause.resourceMetadataUrl ?? this.challenge.resourceMetadataUrl,
      scope: computeScopeUnion(this.challenge.scope, this.grant?.tokens.scope, cause.requiredScope),
    };
    return true;
  }

  async signIn(browser: Browser, signal: AbortSignal): Promise<void> {
    const grant = await authorize(this.url, this.challenge, browser, signal);
    await this.changes.add(() => this.write(grant));
  }

  signOut(): Promise<void> {
    return this.changes.add(() => this.write(undefined));
  }

  /** A server may quote its token in a result or an error, and those are logged, shown and sent to the model. */
  withoutTokens(text: string): string {
    return [...this.tokensSeen].reduce((rest, token) => rest.replaceAll(token, '[sign-in token]'), text);
  }

  private async replace(refused: string | undefined): Promise<void> {
    const grant = await this.read();
    if (!grant) throw new UnauthorizedError();
    // Another request, or another window, has replaced it already.
    if (grant.tokens.access_token !== refused) return;
    const { refresh_token: refreshToken } = grant.tokens;
    try {
      if (refreshToken) return await this.write(await refreshed(grant, refreshToken));
    } catch (error) {
      if (!(error instanceof OAuthError && finalErrors.includes(error.code)))
        throw new InputError(`its sign-in could not be refreshed: ${authorizationProblem(error)}`);
      // Another window may have used the same refresh token a moment earlier.
      if ((await this.token()) !== refused) return;
    }
    await this.write(undefined);
    throw new UnauthorizedError();
  }

  private async read(): Promise<Grant | undefined> {
    const stored = parsedOrNothing((await this.secrets?.get(this.key)) ?? '');
    const isGrant = typeof objectOf(objectOf(stored).tokens).access_token === 'string';
    this.remember(isGrant ? (stored as Grant) : undefined);
    return this.grant;
  }

  private async write(grant: Grant | undefined): Promise<void> {
    await (grant ? this.secrets?.store(this.key, JSON.stringify(grant)) : this.secrets?.delete(this.key));
    this.remember(grant);
  }

  private remember(grant: Grant | undefined): void {
    this.grant = grant;
    for (const token of [grant?.tokens.access_token, grant?.tokens.refresh_token])
      if (token) this.tokensSeen.add(token);
  }
}

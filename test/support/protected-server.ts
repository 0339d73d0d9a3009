/** The reference MCP server behind a gate that wants a token, and an authorization server that gives them. */
import { spawn } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { freePort } from '../../scripts/programs.mjs';
import { referenceServer } from './mcp';

/** Serves on loopback until the test ends, and gives the origin. */
export async function listening(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

const answer = (response, status, json) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));

export async function protectedServer(type = 'http') {
  const port = await freePort();
  const transport = type === 'sse' ? 'sse' : 'streamableHttp';
  const child = spawn(process.execPath, [referenceServer('everything'), transport], {
    env: { PORT: String(port) },
    stdio: 'ignore',
  });
  onTestFinished(() => child.kill());
  await expect.poll(() => fetch(`http://127.0.0.1:${port}/`).then(({ status }) => status)).toBe(404);

  const remote = {
    /** What the authorization server was asked, and all the headers that it got. */
    asked: [],
    headers: [],
    issued: [],
    /** Each token that is still good, with its scope. A refresh token is good once. */
    accessTokens: new Map(),
    refreshTokens: new Map(),
    scopeNeeded: 'read',
    metadata: {},
    denies: false,
    isDown: false,
  };
  const codes = new Map();
  let client;

  function tokensFor(scope) {
    const [access, refresh] = [randomUUID(), randomUUID()];
    remote.accessTokens.set(access, scope);
    remote.refreshTokens.set(refresh, scope);
    remote.issued.push(access, refresh);
    return { access_token: access, refresh_token: refresh, token_type: 'Bearer', scope };
  }

  function scopeGranted(form) {
    if (form.get('client_id') !== client.client_id || form.get('resource') !== url) return undefined;
    const scope = remote.refreshTokens.get(form.get('refresh_token'));
    if (remote.refreshTokens.delete(form.get('refresh_token'))) return scope;
    const query = codes.get(form.get('code'));
    const challenge = createHash('sha256')
      .update(String(form.get('code_verifier')))
      .digest('base64url');
    return query?.get('code_challenge') === challenge ? query.get('scope') : undefined;
  }

  const issuer = await listening(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, issuer);
    const body = await text(request);
    const form = new URLSearchParams(body);
    remote.asked.push(form.get('grant_type') ?? pathname);
    remote.headers.push(request.headers);
    if (remote.isDown) return response.writeHead(503).end(`Cannot serve ${body}`);
    if (pathname === '/register') {
      client = { ...JSON.parse(body), client_id: `a+b&${randomUUID()}` };
      return answer(response, 201, client);
    }
    if (pathname === '/authorize') {
      if (query.get('client_id') !== client.client_id || !client.redirect_uris.includes(query.get('redirect_uri')))
        return answer(response, 400, { error: 'invalid_client' });
      const code = randomUUID();
      codes.set(code, query);
      const outcome = remote.denies ? { error: 'access_denied' } : { code };
      const back = new URLSearchParams({ ...outcome, state: query.get('state'), iss: issuer });
      return response.writeHead(302, { location: `${query.get('redirect_uri')}?${back}` }).end();
    }
    if (pathname === '/token') {
      const scope = scopeGranted(form);
      return scope ? answer(response, 200, tokensFor(scope)) : answer(response, 400, { error: 'invalid_grant' });
    }
    return answer(response, 200, {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      registration_endpoint: `${issuer}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
      authorization_response_iss_parameter_supported: true,
      ...remote.metadata,
    });
  });

  const origin = await listening((request, response) => {
    if (request.url === '/about') return answer(response, 200, { resource: url, authorization_servers: [issuer] });
    const scope = remote.accessTokens.get(request.headers.authorization?.replace('Bearer ', ''));
    const challenge = `Bearer resource_metadata="${origin}/about", scope="${remote.scopeNeeded}"`;
    if (!scope && remote.wantsKey) return response.writeHead(401).end();
    if (!scope) return response.writeHead(401, { 'www-authenticate': challenge }).end();
    if (!scope.includes(remote.scopeNeeded))
      return response.writeHead(403, { 'www-authenticate': `${challenge}, error="insufficient_scope"` }).end();
    const { method, url: path, headers } = request;
    const onward = forward({ host: '127.0.0.1', port, method, path, headers }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(response);
    });
    return request.pipe(onward.on('error', () => response.destroy()));
  });
  const url = `${origin}/${type === 'sse' ? 'sse' : 'mcp'}`;
  return Object.assign(remote, { entry: { type, url } });
}

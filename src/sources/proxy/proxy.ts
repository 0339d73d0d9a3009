/** The listener: on loopback only, for programs that know a token, and to upstreams that the user has named. */
import { createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Agent, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { formatAt } from '../../formats/formats';
import { largestBodyBytes } from '../../formats/json';
import { codeOf, InputError, reasonOf } from '../../workspace/errors';
import type { Incoming, Relayed } from '../capture/incoming';
import { Relay } from './relay';

export interface ProxyOptions {
  readonly port?: number;
  /** The same secret gives an upstream the same token again. */
  readonly secret?: string;
  readonly agentFor?: (upstream: URL) => Agent | undefined;
  /** While this holds, a body goes upstream as it comes in, and its call can be neither changed nor refused. */
  readonly onlyWatches: () => boolean;
  readonly onCall: (call: Incoming) => void;
  /** Told of all that is no round. */
  readonly onEvent: (message: string, isProblem: boolean) => void;
}

export interface Proxy {
  readonly port: number;
  /** The base URL that stands in for this one. */
  addressOf(upstream: string): string;
  close(): Promise<void>;
}

const credential = /auth|key|token|secret|cookie|credential|signature|password/i;

export async function startProxy({
  port: wanted = 0,
  secret = randomBytes(32).toString('hex'),
  agentFor,
  onlyWatches,
  onCall,
  onEvent,
}: ProxyOptions): Promise<Proxy> {
  const routes = new Map<string, { upstream: URL; agent?: Agent }>();

  function targetOf({ url = '', headers: { host, origin } }: IncomingMessage) {
    const [, token = '', rest = ''] = /^\/(\w+)([/?].*)?$/.exec(url) ?? [];
    const route = routes.get(token);
    // A web page can reach loopback, but not without an Origin or under its own Host.
    if (!route || origin !== undefined || (host !== `127.0.0.1:${port}` && host !== `localhost:${port}`))
      return undefined;
    const { pathname, search } = route.upstream;
    const query = search && (rest.includes('?') ? search.replace('?', '&') : search);
    return { ...route, path: (pathname.replace(/\/+$/, '') + rest).replace(/^(?!\/)/, '/') + query };
  }

  function receive(request: IncomingMessage, response: ServerResponse): void {
    const target = targetOf(request);
    if (!target) {
      onEvent('A request with a wrong token, Host or Origin was refused. Copy the address again.', true);
      response.writeHead(403).end('Context Inspector does not know this address.');
      return;
    }
    const relay = new Relay(request, response, target);
    const [path = '', query] = target.path.split('?');
    const format = request.method === 'POST' ? formatAt(path)?.id : undefined;
    const passThrough = async (relayed: Promise<Relayed>, note: string) => {
      const { status, problem } = await relayed;
      onEvent(
        `${request.method} ${path} passed through${note}: ${problem ?? `HTTP ${status}.`}`,
        Boolean(note || problem),
      );
    };
    const stream = (start = Buffer.alloc(0)) => relay.forward(start, { rest: request });
    if (!format) {
      void passThrough(stream(), '');
      return;
    }

    const streamed = onlyWatches() ? stream() : undefined;
    const chunks: Buffer[] = [];
    let length = 0;
    const onData = (chunk: Buffer) => {
      chunks.push(chunk);
      length += chunk.length;
      if (length <= largestBodyBytes) return;
      request.off('data', onData).off('end', onEnd);
      void passThrough(streamed ?? stream(Buffer.concat(chunks)), ' uninspected, as it is over 64 MB');
    };
    const onEnd = () => {
      const bytes = Buffer.concat(chunks);
      const fields = [
        ...Object.entries(request.headers).map(([name, value]) => [name, String(value)] as const),
        ...new URLSearchParams(query),
      ];
      const shown = new URLSearchParams(
        [...new URLSearchParams(query)].filter(([name]) => name === 'beta' || name === 'api-version'),
      ).toString();
      onCall({
        format,
        url: target.upstream.origin + path + (shown && `?${shown}`),
        headers: Object.fromEntries(fields.filter(([name]) => name in request.headers && !credential.test(name))),
        credentials: fields.flatMap(([name, value]) =>
          credential.test(name) && value.length >= 12 ? value.replace(/^\w+ /, '') : [],
        ),
        bytes,
        left: relay.left,
        watched: streamed !== undefined,
        forward: (changed) => streamed ?? relay.forward(bytes, { changed }),
        refuse: (status, message) => relay.refuse(status, message),
        keepWaiting: (conversation) => relay.keepWaiting(conversation),
      });
    };
    request
      .on('data', onData)
      .on('end', onEnd)
      .on('error', () => request.complete || onEvent('A client hung up before its request was complete.', true));
  }

  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 120_000 }, receive);
  // On this status Codex falls back to HTTP at once.
  server.on('upgrade', (request: IncomingMessage, socket) => {
    if (targetOf(request)) onEvent('A WebSocket was declined, so that the client uses HTTP.', false);
    socket
      .on('error', () => socket.destroy())
      .end('HTTP/1.1 426 Upgrade Required\r\nconnection: close\r\ncontent-length: 0\r\n\r\n', () => socket.destroy());
  });
  await once(server.listen(wanted, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new InputError(
      `port ${wanted} ${codeOf(error) === 'EADDRINUSE' ? 'is in use; choose another' : `cannot be used: ${reasonOf(error)}`}`,
    );
  });
  const { port } = server.address() as AddressInfo;
  return {
    port,
    addressOf(address) {
      const upstream = new URL(address);
      const token = createHmac('sha256', secret).update(upstream.href).digest('hex').slice(0, 32);
      routes.set(token, { upstream, agent: agentFor?.(upstream) });
      return `http://127.0.0.1:${port}/${token}`;
    },
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

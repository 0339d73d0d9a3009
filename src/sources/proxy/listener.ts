/**
 * One port for HTTP/1.1 and for HTTP/2 without TLS. AWS's client for Bedrock speaks only the second, so each of its
 * requests is made again, as HTTP/1.1, to the same port. That leaves one path for all that follows.
 */
import { request as httpRequest, type Server as HttpServer } from 'node:http';
import { createServer as createHttp2Server, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import { createServer, type Server, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { passingHeaders } from './relay';

export interface Listener {
  readonly server: Server;
  closeAllConnections(): void;
}

/** An HTTP/2 client opens with "PRI", which is no method of HTTP/1.1. */
const isHttp2 = (start: Buffer) => start.toString('latin1', 0, 3) === 'PRI';

function repeatAsHttp1(request: Http2ServerRequest, response: Http2ServerResponse): void {
  const headers = Object.entries(request.headers).filter(([name]) => !name.startsWith(':'));
  const repeated = httpRequest({
    host: '127.0.0.1',
    port: request.socket.localPort,
    method: request.method,
    path: request.url,
    headers: { ...Object.fromEntries(headers), host: request.authority },
    agent: false,
  });
  const abandon = () => {
    repeated.destroy();
    response.destroy();
  };
  repeated.on('error', abandon).on('response', (reply) => {
    response.writeHead(reply.statusCode ?? 502, passingHeaders(reply));
    pipeline(reply, response, (error) => error && abandon());
  });
  response.on('close', () => repeated.destroy());
  request.on('error', abandon).pipe(repeated);
}

export function listenerFor(http1: HttpServer): Listener {
  const http2 = createHttp2Server(repeatAsHttp1);
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
    socket.once('data', (start: Buffer) => {
      socket.pause().unshift(start);
      if (isHttp2(start)) http2.emit('connection', socket);
      else http1.emit('connection', socket.resume());
    });
  });
  return { server, closeAllConnections: () => sockets.forEach((socket) => socket.destroy()) };
}

/** One exchange between a client and its upstream. */
import http, { type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from 'node:http';
import https from 'node:https';
import { finished, type Readable } from 'node:stream';
import type { Format } from '../../formats/format';
import { largestBodyBytes } from '../../formats/json';
import type { Request } from '../../request/request';
import { codeOf, reasonOf } from '../../workspace/errors';
import type { Relayed } from '../capture/incoming';
import type { Conversation } from '../conversation';
import { readPastWriteErrors } from './early-reply';

export interface Target {
  readonly upstream: URL;
  readonly path: string;
  readonly agent?: http.Agent;
}

const hopByHop = [
  'host',
  'connection',
  'keep-alive',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'transfer-encoding',
  'upgrade',
  'expect',
];
export const passingHeaders = ({ headersDistinct }: IncomingMessage): OutgoingHttpHeaders =>
  Object.fromEntries(Object.entries(headersDistinct).filter(([name]) => !hopByHop.includes(name)));

/** Most clients give up on silence after five minutes. Until near then, the upstream's own status can still be passed on. */
const silentMilliseconds = 240_000;

export class Relay {
  private readonly leaving = new AbortController();
  readonly left = this.leaving.signal;
  private decided = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
    private readonly target: Target,
    /** Absent for a request that is no prompt. */
    private readonly format?: Format,
    /** Told the size of each piece of the reply that is kept for the log. */
    private readonly onKept?: (bytes: number) => void,
  ) {
    response.on('close', () => {
      this.decide();
      if (!response.writableFinished) this.leaving.abort();
    });
  }

  keepWaiting({ streams, client }: Conversation): void {
    if (!streams || !this.format?.takesComments || client.likesSilence || this.decided) return;
    const comment = () => {
      if (!this.response.headersSent) this.response.writeHead(200, { 'content-type': 'text/event-stream' });
      this.response.write(': held\n\n');
      this.timer = setTimeout(comment, 10_000);
    };
    this.timer = setTimeout(comment, silentMilliseconds);
  }

  refuse(status: number, message: string): void {
    if (this.decide()) this.fail(status, message);
  }

  /** `start` is what has been read of the body, and `rest` the client's stream if there is more. */
  forward(start: Uint8Array, { changed, rest }: { changed?: Request; rest?: Readable } = {}): Promise<Relayed> {
    const { request, response, target, left } = this;
    if (!this.decide()) return Promise.resolve({ bytes: Buffer.alloc(0), clientLeft: true, milliseconds: 0 });
    const started = performance.now();
    const isOpen = response.headersSent;
    const body = changed ? Buffer.from(changed.body) : start;
    const headers = { ...passingHeaders(request), ...changed?.headers };
    if (changed) delete headers['content-encoding'];
    if (isOpen) headers['accept-encoding'] = 'identity';
    if (!rest) headers['content-length'] = body.length;
    else if (request.headers['transfer-encoding']) headers['transfer-encoding'] = 'chunked';

    return new Promise((resolve) => {
      const chunks: Buffer[] = [];
      let length = 0;
      let head: Pick<Relayed, 'status' | 'encoding'> = {};
      const finish = (problem?: string) =>
        resolve({
          ...head,
          bytes: Buffer.concat(chunks),
          clientLeft: left.aborted,
          problem,
          milliseconds: Math.round(performance.now() - started),
        });
      // A client that is answered early stops sending, and its request would be missing from the log.
      const whenSent = (answer: () => void) => {
        if (!rest) return answer();
        finished(rest.unpipe(outgoing).resume(), answer);
      };
      const broken = (error: unknown) => {
        const problem = `${head.status ? 'The connection broke to' : 'Context Inspector could not reach'} ${target.upstream.host} (${codeOf(error) || reasonOf(error)}).`;
        finish(problem);
        if (head.status) response.destroy();
        else whenSent(() => this.fail(502, problem));
      };
      const { upstream, path, agent } = target;
      const outgoing = (upstream.protocol === 'https:' ? https : http).request(upstream, {
        method: request.method,
        path,
        headers,
        agent,
        signal: left,
      });
      outgoing.on('socket', readPastWriteErrors).on('error', (error) => {
        // Once a reply has begun, it tells for itself whether it was cut.
        if (!head.status) broken(error);
      });
      outgoing.on('response', (reply) => {
        const { statusCode: status = 502 } = reply;
        if (status < 200) {
          reply.on('error', () => undefined).destroy();
          return broken(`it answered with the status ${status}`);
        }
        head = { status, encoding: reply.headers['content-encoding'] };
        reply.on('data', (chunk: Buffer) => {
          length += chunk.length;
          if (length > largestBodyBytes) return;
          chunks.push(chunk);
          this.onKept?.(chunk.length);
        });
        // A refusal may come before the body has gone, and is passed on even if the connection is then reset.
        if (status >= (isOpen ? 300 : 400)) {
          finished(reply, (error) => {
            finish();
            if (!outgoing.writableFinished) outgoing.destroy();
            whenSent(() => this.passOnRefusal(reply, Buffer.concat(chunks), !error && length <= largestBodyBytes));
          });
          return;
        }
        if (!isOpen) response.writeHead(status, passingHeaders(reply));
        reply.pipe(response);
        // Headers that come alone must not wait for the first event.
        setImmediate(() => {
          if (!length && !response.writableEnded) response.flushHeaders();
        });
        reply.on('error', broken).on('end', finish);
      });
      if (!rest) {
        outgoing.end(body);
        return;
      }
      if (body.length) outgoing.write(body);
      // A pipe that ends pauses its source, which must still be read to its end.
      rest.pipe(outgoing).on('close', () => rest.resume());
    });
  }

  private passOnRefusal(reply: IncomingMessage, body: Buffer, isWhole: boolean): void {
    const { statusCode: status = 502 } = reply;
    if (this.response.headersSent) return this.fail(status, body.toString());
    this.response
      .writeHead(status, { ...passingHeaders(reply), ...(!isWhole && { 'content-length': body.length }) })
      .end(body);
  }

  private decide(): boolean {
    clearTimeout(this.timer);
    const isFirst = !this.decided;
    this.decided = true;
    return isFirst;
  }

  /** OpenAI's and Anthropic's clients read one shape. Codex retries any other code in a stream. */
  private fail(status: number, message: string): void {
    const error = { type: 'invalid_request_error', code: 'invalid_prompt', message };
    const { response } = this;
    if (response.writableEnded) return;
    if (!response.headersSent) {
      response.writeHead(status, {
        'content-type': 'application/json',
        ...(status < 500 && { 'x-should-retry': 'false' }),
      });
      response.end(JSON.stringify(this.format?.errorBody?.(status, message) ?? { type: 'error', error }));
    } else
      response.end(`event: error\ndata: ${JSON.stringify({ type: 'error', code: error.code, message, error })}\n\n`);
  }
}

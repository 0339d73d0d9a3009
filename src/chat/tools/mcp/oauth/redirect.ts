/**
 * The page on loopback that a sign-in leaves from and comes back to. Authorization servers must take a loopback
 * address, and many refuse an editor's own scheme. In a remote window the editor forwards the port.
 */
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { untilAborted } from '../../../until-aborted';

export interface Browser {
  /** The address at which the user's browser reaches a loopback address of this machine. */
  reach(local: string): Promise<string>;
  open(address: string): Promise<void>;
}

export class Redirect {
  /** Only a request that knows it is from this sign-in. */
  readonly state = randomUUID();
  private readonly server = createServer();

  /** Gives the redirect URI. */
  async listen(browser: Browser): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return browser.reach(`http://127.0.0.1:${(this.server.address() as AddressInfo).port}/`);
  }

  /** Gives what the browser came back with. It leaves by way of this page, as an editor re-encodes what it opens. */
  async visit(target: URL, redirectUri: string, browser: Browser, signal: AbortSignal): Promise<URLSearchParams> {
    const answer = new Promise<URLSearchParams>((resolve) => {
      this.server.on('request', ({ url = '' }, response) => {
        const query = new URLSearchParams(/\?.*/.exec(url)?.[0]);
        if (query.get('start') === this.state) response.writeHead(302, { location: target.href }).end();
        else if (query.get('state') !== this.state) say(response, 400, 'This is not the sign-in that is under way.');
        else {
          response.once('close', () => resolve(query));
          say(response, 200, 'You can close this page and go back to the editor.');
        }
      });
    });
    const start = new URL(redirectUri);
    start.searchParams.set('start', this.state);
    await untilAborted(
      browser.open(start.href).then(async () => void (await answer)),
      signal,
    );
    signal.throwIfAborted();
    return answer;
  }

  close(): void {
    this.server.close();
    this.server.closeAllConnections();
  }
}

function say(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8', 'cache-control': 'no-store' }).end(text);
}

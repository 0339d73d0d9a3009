import { canAnswerByHand, type HandReply } from '../chat/by-hand';
import type { Prepared } from '../chat/prepare';
import { approvalOf } from '../request/request';

/** A request that may go: to the model, or with `handReply` nowhere, since the user has answered it. */
export interface Approved extends Prepared {
  readonly handReply?: HandReply;
}

/**
 * One request waiting for the user. Only `approve`, naming the very request that is offered, lets it go: there is no
 * timeout, and the only other way out is the signal, which sends nothing.
 */
export class Hold {
  private offered: Prepared | undefined;
  private resolve: (approved: Approved | undefined) => void = () => undefined;
  readonly decision = new Promise<Approved | undefined>((resolve) => (this.resolve = resolve));

  constructor(
    /** Why it is held, when that is not simply the user's hold setting. */
    public reason: string | undefined,
    signal: AbortSignal,
  ) {
    const stop = () => this.resolve(undefined);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    void this.decision.then(() => signal.removeEventListener('abort', stop));
  }

  /** Offering nothing withdraws the request while a change to it is worked in. */
  offer(prepared: Prepared | undefined): void {
    this.offered = prepared;
  }

  approve(approval: string, handReply?: HandReply): boolean {
    const { offered } = this;
    if (!offered || approvalOf(offered.request) !== approval) return false;
    if (handReply ? !canAnswerByHand(offered) : offered.obstacles.length) return false;
    this.resolve({ ...offered, handReply });
    return true;
  }
}

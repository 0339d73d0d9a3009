import type { Conversation } from '../conversation';

/** A client's retries follow a refusal within seconds. After this, the same request is held again. */
const retryMilliseconds = 30_000;

/** What the user has refused to send. It is known by its text, since a client may bring it back in any request. */
export class Refusals {
  private readonly byMark = new Map<string, { client: string; at: number }>();

  get any(): boolean {
    return this.byMark.size > 0;
  }

  /** `sent` are the marks of the chat's last request that went. */
  add({ marks, client }: Conversation, sent: readonly string[]): void {
    const old = new Set(sent);
    for (const mark of [...marks.filter((each) => !old.has(each)), marks.at(-1) ?? ''])
      this.byMark.set(mark, { client: client.name, at: Date.now() });
  }

  /** The user has now let this text go. */
  lift({ marks }: Conversation): void {
    for (const mark of marks.length ? marks : ['']) this.byMark.delete(mark);
  }

  isRetry({ marks, client }: Conversation): boolean {
    const refusal = this.byMark.get(marks.at(-1) ?? '');
    return refusal?.client === client.name && Date.now() - refusal.at < retryMilliseconds;
  }

  touches({ marks }: Conversation): boolean {
    return marks.some((mark) => this.byMark.has(mark));
  }
}

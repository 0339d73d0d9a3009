import type { Traits } from '../conversation';
import { endsAlike } from '../which-chat';

/** A client's retries follow a refusal within seconds. After this, the same request is held again. */
const retryMilliseconds = 30_000;

/** What the user has refused to send in one chat. It is known by its text, which a client may bring back in any request. */
export class Refusals {
  readonly marks: Set<string>;
  private last: { readonly refused: Traits; readonly at: number } | undefined;

  constructor(marks: readonly string[] = []) {
    this.marks = new Set(marks);
  }

  /** `sent` are the marks of the chat's last request that went. */
  add(refused: Traits, sent: readonly string[]): void {
    const old = new Set(sent);
    for (const mark of refused.marks) if (!old.has(mark)) this.marks.add(mark);
    this.marks.add(refused.marks.at(-1) ?? '');
    this.last = { refused, at: Date.now() };
  }

  /** The user has now let this text go. */
  lift({ marks }: Traits): void {
    for (const mark of marks.length ? marks : ['']) this.marks.delete(mark);
    this.last = undefined;
  }

  isRetry(next: Traits): boolean {
    const { last } = this;
    return last !== undefined && endsAlike(last.refused, next) && Date.now() - last.at < retryMilliseconds;
  }
}

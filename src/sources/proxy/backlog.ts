/**
 * Bounds the bytes of the calls that have been let in and are not yet in the log. A call that finds no room waits, in
 * the order of coming, so a fast client is slowed down and nothing is dropped.
 */

const mostBytes = 64 * 1024 * 1024;
/** What a call takes beside its bytes, so that a flood of small ones is bounded too. */
const overheadBytes = 64 * 1024;
const quietMilliseconds = 60_000;

export interface Share {
  /** Resolves when the call may be read. */
  readonly turn: Promise<void>;
  /** Gives the body's true size, in place of the one that was expected. */
  correct(bodyBytes: number): void;
  add(bytes: number): void;
  leave(): void;
}

export class Backlog {
  private bytes = 0;
  private readonly waiting: (() => void)[] = [];
  private lastFullAt = -Infinity;

  constructor(
    /** Told when calls begin to wait, and not again while that goes on. */
    private readonly onFull: () => void,
  ) {}

  join(expectedBytes: number): Share {
    let own = 0;
    let hasLeft = false;
    const add = (bytes: number) => {
      if (hasLeft) return;
      own += bytes;
      this.bytes += bytes;
    };
    const turn = new Promise<void>((resolve) => {
      this.waiting.push(() => {
        add(overheadBytes + expectedBytes);
        resolve();
      });
    });
    this.letIn();
    if (this.waiting.length) this.noteFull();
    return {
      turn,
      add,
      correct: (bodyBytes) => {
        add(bodyBytes - expectedBytes);
        this.letIn();
      },
      leave: () => {
        add(-own);
        hasLeft = true;
        this.letIn();
      },
    };
  }

  /** The last one in may pass the limit, so that no call is too large ever to have its turn. */
  private letIn(): void {
    while (this.waiting.length && this.bytes < mostBytes) this.waiting.shift()?.();
  }

  private noteFull(): void {
    const now = performance.now();
    if (now - this.lastFullAt > quietMilliseconds) this.onFull();
    this.lastFullAt = now;
  }
}

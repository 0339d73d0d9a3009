/** Runs jobs one at a time, in the order in which they were added. One that fails does not stop the next. */
export class Queue {
  /** Resolves when every job that has been added so far has ended. */
  ended: Promise<unknown> = Promise.resolve();

  add<T>(job: () => Promise<T>): Promise<T> {
    const done = this.ended.then(job);
    this.ended = done.catch(() => undefined);
    return done;
  }
}

import { parentPort } from 'node:worker_threads';

export type Service = Record<string, (...args: never[]) => Promise<unknown>>;

export interface Job {
  readonly id: number;
  readonly method: string;
  readonly args: never[];
}
export type Outcome = { readonly id: number } & ({ readonly value: unknown } | { readonly error: unknown });

/** Answers, from inside a worker, the calls that `inWorker` passes on. */
export function serve(service: Service): void {
  parentPort?.on('message', ({ id, method, args }: Job) => {
    const answer = (outcome: Outcome) => parentPort?.postMessage(outcome);
    service[method]?.(...args).then(
      (value) => answer({ id, value }),
      (error: unknown) => answer({ id, error }),
    );
  });
}

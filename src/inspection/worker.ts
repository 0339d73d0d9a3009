/** The worker thread's entry point. */
import { parentPort } from 'node:worker_threads';
import { analyst, type Analyst } from './analyst';

export interface Job {
  readonly id: number;
  readonly method: keyof Analyst;
  readonly args: unknown[];
}
export type Outcome = { readonly id: number } & ({ readonly value: unknown } | { readonly error: unknown });

parentPort?.on('message', ({ id, method, args }: Job) => {
  const answer = (outcome: Outcome) => parentPort?.postMessage(outcome);
  (analyst[method] as (...args: unknown[]) => Promise<unknown>)(...args).then(
    (value) => answer({ id, value }),
    (error: unknown) => answer({ id, error }),
  );
});

import { Worker, type ResourceLimits } from 'node:worker_threads';
import { DeltaChannel, type Delta } from '../shared/delta';
import type { Job, Outcome, Service } from './serve';

interface Options<Served> {
  readonly idleMilliseconds?: number;
  readonly resourceLimits?: ResourceLimits;
  /** The methods for which the worker keeps the last call, so that only what changed travels, both ways. */
  readonly incremental?: readonly (keyof Served & string)[];
}

/** A service in a worker that starts on first use, ends when idle, and starts again if it has died. */
export function inWorker<Served extends Service>(
  script: string,
  { idleMilliseconds = 5 * 60_000, incremental = [], resourceLimits }: Options<Served> = {},
): Served & { dispose(): void } {
  let worker: Worker | undefined;
  let idle: NodeJS.Timeout | undefined;
  let nextId = 0;
  let channels = new Map<string, DeltaChannel>();
  const waiting = new Map<number, (outcome: Outcome) => void>();

  function stop(error: unknown = new Error('A background worker stopped. Try again.')): void {
    clearTimeout(idle);
    void worker?.removeAllListeners().terminate();
    worker = undefined;
    for (const [id, settle] of waiting) settle({ id, error });
  }

  function start(): Worker {
    const started = new Worker(script, { resourceLimits });
    channels = new Map(incremental.map((method) => [method, new DeltaChannel()]));
    started.on('message', (outcome: Outcome) => {
      waiting.get(outcome.id)?.(outcome);
      if (!waiting.size && idleMilliseconds < Infinity) idle = setTimeout(stop, idleMilliseconds).unref();
    });
    return started.on('error', stop).on('exit', () => stop());
  }

  const remote =
    (method: string) =>
    async (...args: never[]) => {
      clearTimeout(idle);
      worker ??= start();
      const channel = channels.get(method);
      const job: Job = { id: nextId++, method, ...(channel ? { delta: channel.pack(args) } : { args }) };
      const outcome = await new Promise<Outcome>((resolve) => {
        waiting.set(job.id, (result) => {
          waiting.delete(job.id);
          resolve(result);
        });
        worker?.postMessage(job);
      });
      if ('error' in outcome) throw outcome.error;
      return channel ? channel.unpack(outcome.value as Delta | undefined) : outcome.value;
    };

  const own: Record<string, unknown> = { dispose: () => stop(), then: undefined };
  return new Proxy(own, { get: (_, name: string) => (name in own ? own[name] : remote(name)) }) as Served & {
    dispose(): void;
  };
}

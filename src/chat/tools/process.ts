import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { endGroup, endTree } from './process-tree';
import { Clipped } from './results';
import type { ToolContext } from './tool';

export const defaultSeconds = 120;

export interface Command {
  readonly command: string;
  readonly cwd: string;
  readonly seconds: number;
  readonly input?: string;
}

export interface Ended {
  /** Standard output and standard error, as they came. */
  readonly output: string;
  /** How it ended, unless with exit code 0. */
  readonly problem?: string;
}

/** Runs a command in the system's shell. Stop and the time limit end all that it started. */
export async function runProcess(
  { command, cwd, seconds, input = '' }: Command,
  { signal, onOutput }: ToolContext,
): Promise<Ended> {
  signal.throwIfAborted();
  // An extension host runs as Electron in Node's guise, which a program that it starts must not inherit.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const child = spawn(command, { cwd, env, shell: true, windowsHide: true, detached: process.platform !== 'win32' });
  const output = new Clipped();
  const soFar = () => stripVTControlCharacters(output.text()).replaceAll('\r\n', '\n');
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => output.add(text) && onOutput(text));
  }
  // A command may exit without reading its input.
  child.stdin.on('error', () => undefined).end(input);

  let problem: string | undefined;
  const end = () => void endTree(child.pid);
  const endNow = () => endGroup(child.pid);
  const timer = setTimeout(() => {
    problem = `was ended at its time limit of ${seconds} s`;
    end();
  }, seconds * 1000);
  signal.addEventListener('abort', end);
  process.once('exit', endNow);
  try {
    const closed = once(child, 'close').catch(() => undefined);
    const [code, killedBy] = (await once(child, 'exit')) as [number | null, string | null];
    if (process.platform !== 'win32') endNow();
    // A process that has left the group can hold the pipes open for ever.
    await Promise.race([closed, sleep(1000, undefined, { ref: false })]);
    if (signal.aborted) problem = 'was stopped by the user';
    return {
      output: soFar(),
      problem:
        problem ?? (code === 0 ? undefined : killedBy ? `was ended by ${killedBy}` : `failed with exit code ${code}`),
    };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', end);
    process.off('exit', endNow);
    child.stdout.destroy();
    child.stderr.destroy();
  }
}

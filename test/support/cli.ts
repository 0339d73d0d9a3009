import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { onTestFinished } from 'vitest';

export const cli = (cwd, args, input) =>
  spawnSync(process.execPath, [path.resolve('dist/cli.js'), ...args], {
    cwd,
    input,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });

/** A `capture` that runs until it is stopped, or until its command ends. */
export function captureCli(cwd, args, env = process.env) {
  const child = spawn(process.execPath, [path.resolve('dist/cli.js'), 'capture', ...args], { cwd, env });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (data) => (printed[name] += data));
  const ended = once(child, 'close').then(([status]) => ({
    ...printed,
    status,
    lines: printed.stdout.trim().split('\n'),
  }));
  onTestFinished(() => void child.kill());
  return {
    ended,
    address: () =>
      Promise.race([
        once(child.stdout, 'data').then(([line]) => String(line).trim()),
        ended.then(({ stderr }) => stderr),
      ]),
    signal: (name) => child.kill(name),
    closeOutput: () => [child.stdout, child.stderr].forEach((stream) => stream.destroy()),
    stop: () => child.kill() && ended,
  };
}

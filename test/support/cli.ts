import { spawnSync } from 'node:child_process';
import path from 'node:path';

export const cli = (cwd, args, input) =>
  spawnSync(process.execPath, [path.resolve('dist/cli.js'), ...args], {
    cwd,
    input,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });

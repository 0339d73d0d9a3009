import { spawn } from 'node:child_process';
import pidtree from 'pidtree';

/** Ask while the process lives: once it has ended, nothing leads to its children. */
export const descendantsOf = (pid: number | undefined): Promise<number[]> =>
  pid === undefined ? Promise.resolve([]) : pidtree(pid).catch(() => []);

export function kill(pids: readonly number[]): void {
  for (const pid of pids) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It has ended already.
    }
  }
}

/** Ends a process that leads its own group, at once. A descendant that has left the group is not reached. */
export function endGroup(pid: number | undefined): void {
  if (pid === undefined) return;
  if (process.platform !== 'win32') kill([-pid]);
  else spawn('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true }).on('error', () => undefined);
}

export async function endTree(pid: number | undefined): Promise<void> {
  const descendants = process.platform === 'win32' ? [] : await descendantsOf(pid);
  endGroup(pid);
  kill(descendants);
}

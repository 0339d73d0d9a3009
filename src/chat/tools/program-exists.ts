import path from 'node:path';
import which from 'which';
import { isPathVariable, type Variables } from './mcp/program';

/**
 * Rejects with ENOENT if Windows would not find the program. Other systems say so when it is started. Windows starts
 * cmd.exe in its place, which only prints a complaint and ends like a program that has failed.
 */
export async function checkProgramExists(
  program: string,
  cwd = process.cwd(),
  env: Variables = process.env,
): Promise<void> {
  if (process.platform !== 'win32') return;
  const folders = Object.entries(env).find(([name]) => isPathVariable(name))?.[1] ?? '';
  const isPath = path.basename(program) !== program;
  await which(isPath ? path.resolve(cwd, program) : program, { path: cwd + path.delimiter + folders });
}

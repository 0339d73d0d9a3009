/** How a server's program is started. It is what VS Code does, so that an entry which works there works here. */
import { homedir } from 'node:os';
import path from 'node:path';

export type Variables = Readonly<Record<string, string | undefined>>;

export const withHome = (text: string): string => text.replace(/^~(?=$|[\\/])/, () => homedir());

export const isPathVariable = (name: string): boolean => name.toUpperCase() === 'PATH';

/**
 * Our own environment, then the `envFile`, then the entry's `env`. There a null removes a variable, and PATH is added
 * to the end of the one that is inherited. A removed variable stays as undefined, or the client would put it back.
 */
export function programEnvironment(
  fromFile: Variables,
  fromEntry: Readonly<Record<string, string | null>>,
  inherited: Variables = process.env,
  isWindows = process.platform === 'win32',
): Variables {
  const variables = new Map(Object.entries(inherited));
  // Windows has `Path`, and takes `PATH` for the same variable.
  const knownAs = (name: string) =>
    (isWindows && [...variables.keys()].find((each) => each.toUpperCase() === name.toUpperCase())) || name;
  const delimiter = isWindows ? path.win32.delimiter : path.posix.delimiter;
  for (const [name, value] of Object.entries(fromFile)) variables.set(knownAs(name), value);
  for (const [name, value] of Object.entries(fromEntry)) {
    const before = isPathVariable(name) && variables.get(knownAs(name));
    variables.set(knownAs(name), before && value !== null ? before + delimiter + value : (value ?? undefined));
  }
  return Object.fromEntries(variables);
}

import { createContext, Script } from 'node:vm';
import { codeOf, InputError } from './errors';

let timed: { script: Script; context: Record<string, unknown> } | undefined;

/** Where the pattern first matches each text. A pattern can backtrack for ever, and only `vm` can give it a time limit. */
export function searchEach(pattern: RegExp, texts: readonly string[]): number[] {
  const { script, context } = (timed ??= { script: new Script('work()'), context: createContext() });
  context.work = () => texts.map((text) => text.search(pattern));
  try {
    return script.runInContext(context, { timeout: 1000 }) as number[];
  } catch (error) {
    throw codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT'
      ? new InputError(`the pattern ${String(pattern)} is too slow`)
      : error;
  } finally {
    context.work = undefined;
  }
}

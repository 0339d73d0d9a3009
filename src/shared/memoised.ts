import { hasSameItems } from './lists';

/**
 * Makes a pure function give the very same result again while its arguments are the same objects and values. One result
 * is kept for each first argument, for as long as that lives. A result that stays the same object costs a delta nothing.
 */
export function memoised<Args extends readonly [object, ...unknown[]], Result>(
  compute: (...args: Args) => Result,
): (...args: Args) => Result {
  const lastCalls = new WeakMap<object, { readonly args: Args; readonly result: Result }>();
  return (...args) => {
    const last = lastCalls.get(args[0]);
    if (last && hasSameItems(last.args, args)) return last.result;
    const result = compute(...args);
    lastCalls.set(args[0], { args, result });
    return result;
  };
}

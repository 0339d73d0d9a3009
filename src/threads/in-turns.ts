import { setImmediate } from 'node:timers/promises';

const turnMilliseconds = 10;

/** Goes through a long list on this thread, and lets other work run now and then, so that the editor never waits long. */
export async function eachInTurns<Item>(
  items: readonly Item[],
  visit: (item: Item, index: number) => void,
): Promise<void> {
  let turnEnd = performance.now() + turnMilliseconds;
  for (const [index, item] of items.entries()) {
    visit(item, index);
    if (performance.now() < turnEnd) continue;
    await setImmediate();
    turnEnd = performance.now() + turnMilliseconds;
  }
}

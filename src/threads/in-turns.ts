/**
 * Long work on one thread takes turns with everything else, so that the editor never waits long. All work shares one
 * clock, since several short steps that follow each other with no pause stall the thread as a long one does.
 */
import { setImmediate } from 'node:timers/promises';

const turnMilliseconds = 10;

/** Absent until work first asks, and again once the thread has been free. */
let turnEnd: number | undefined;

function startTurn(): number {
  void setImmediate().then(() => (turnEnd = undefined));
  turnEnd = performance.now() + turnMilliseconds;
  return turnEnd;
}

const isTurnOver = () => (turnEnd ?? startTurn()) <= performance.now();

/** Call it before each step of long work. It lets other work run if this thread has been busy for a whole turn. */
export async function giveWay(): Promise<void> {
  if (!isTurnOver()) return;
  await setImmediate();
  // Each job that has waited gets a whole turn. Otherwise the first of several would use up every one.
  startTurn();
}

/** The same for steps that are too short and many to wait for a promise at each. */
export async function eachInTurns<Item>(
  items: readonly Item[],
  visit: (item: Item, index: number) => void,
): Promise<void> {
  for (const [index, item] of items.entries()) {
    visit(item, index);
    if (isTurnOver()) await giveWay();
  }
}

import { afterEach, expect, test, vi } from 'vitest';
import { eachInTurns, giveWay } from '../../src/threads/in-turns';

afterEach(() => vi.restoreAllMocks());

/** Runs `work` by a clock that only its steps move, and gives how many steps each turn of the thread had. */
async function stepsInEachTurn(work) {
  await new Promise(setImmediate);
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const turns = [0];
  let isDone = false;
  const otherWork = () => {
    if (isDone) return;
    turns.push(0);
    setImmediate(otherWork);
  };
  setImmediate(otherWork);
  await work((milliseconds) => {
    now += milliseconds;
    turns[turns.length - 1]++;
  });
  isDone = true;
  return turns;
}

test('short work does not pause', async () => {
  expect(await stepsInEachTurn((step) => eachInTurns([1, 2, 3], step))).toEqual([3]);
});

test('short jobs that follow each other share one turn', async () => {
  const turns = await stepsInEachTurn(async (step) => {
    for (let job = 0; job < 7; job++) {
      await giveWay();
      step(4);
    }
  });
  expect(turns).toEqual([3, 3, 1]);
});

test('a long list is gone through whole and in order, a turn at a time', async () => {
  const indexes = [];
  const turns = await stepsInEachTurn((step) =>
    eachInTurns(Array(100).fill(1), (milliseconds, index) => {
      indexes.push(index);
      step(milliseconds);
    }),
  );
  expect(indexes).toEqual([...Array(100).keys()]);
  expect(Math.max(...turns)).toBeLessThanOrEqual(11);
});

test('a short job does not wait for the end of a long one that began first', async () => {
  const ended = [];
  await stepsInEachTurn((step) => {
    const job = (length) => eachInTurns(Array(length).fill(1), step).then(() => ended.push(length));
    return Promise.all([job(100), job(30)]);
  });
  expect(ended).toEqual([30, 100]);
});

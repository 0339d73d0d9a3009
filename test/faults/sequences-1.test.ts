/** The 10,000 sequences are in four files, so that they run side by side. */
import { expect, test } from 'vitest';
import { playSequences } from '../sequences/play';

test('2,500 sequences of the user’s verbs keep the promises', { timeout: 3_600_000 }, async () => {
  expect(await playSequences({ seed: 1, sequences: 2500, mostSteps: 16 })).toEqual([]);
});

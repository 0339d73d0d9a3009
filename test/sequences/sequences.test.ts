import { expect, test } from 'vitest';
import { playSequences } from './play';

test('300 sequences of the user’s verbs keep the promises', { timeout: 600_000 }, async () => {
  expect(await playSequences({ seed: 0, sequences: 300, mostSteps: 24 })).toEqual([]);
});

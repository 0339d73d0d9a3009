import { expect, test } from 'vitest';
import { chatsToKeepOpen } from '../../src/sources/capture/open-limit';

/** Gives the indexes of the chats that stay open. */
function keptOf(lengths, inUse = []) {
  const chats = lengths.map((latestLength, index) => ({ latestLength, index }));
  return chatsToKeepOpen(chats, ({ index }) => inUse.includes(index)).map(({ index }) => index);
}

test('the last 50 chats stay open, and an older one that is in use', () => {
  expect(keptOf(Array(53).fill(100), [1])).toEqual([1, ...Array.from({ length: 50 }, (_, index) => index + 3)]);
});

test('large chats close each other, and not a small one that is older', () => {
  expect(keptOf([100, ...Array(5).fill(17_000_000)])).toEqual([0, 3, 4, 5]);
});

import { expect, test } from 'vitest';
import { withTypingSince } from '../../src/shared/typing';

test.each([
  ['after a question that was taken', 'Why?', 'Why?And how', '', 'And how'],
  ['in the middle of it', 'Why?', 'Why not?', '', ' not'],
  ['that repeats its end', 'aa', 'aaa', '', 'a'],
  ['in an empty box, to which a question comes back', '', 'No', 'Why?', 'Why?\n\nNo'],
  ['in a note, before which a question comes back', 'Not', 'Note', 'Why?\n\nNot', 'Why?\n\nNote'],
  ['over a question that was taken', 'What is a token?', 'What is a layer?', '', 'What is a layer?'],
  ['of one emoji before another', '😀', '😁😀', '', '😁'],
  ['that only deletes', 'Why?', 'Why', 'Other', 'Other'],
])('typing %s is kept, with the host’s change', (_, before, typed, replacement, expected) => {
  expect(withTypingSince(before, typed, replacement)).toBe(expected);
});

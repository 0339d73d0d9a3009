import { expect, test } from 'vitest';
import { remembered } from '../../src/tokens/remembered';

test('texts that differ in any one character are each worked out once, and never mistaken for one another', () => {
  const texts = Array.from({ length: 200 }, (_, at) => `${'a'.repeat(at)}b`.padEnd(200, 'a'));
  const workedOut = [];
  const placeOfB = remembered((text) => {
    workedOut.push(text);
    return text.indexOf('b');
  });
  expect([...texts, ...texts].map(placeOfB)).toEqual([...texts.keys(), ...texts.keys()]);
  expect(workedOut).toEqual(texts);
});

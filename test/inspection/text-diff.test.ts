import { expect, test } from 'vitest';
import { textDiff } from '../../src/inspection/text-diff';

test('a long text opens on its first change, and is folded between whole lines', () => {
  const before = Array.from({ length: 200 }, (_, index) => `Rule ${index} is to be followed at all times.\n`).join('');
  const pieces = textDiff(before, before.replace('Rule 100 is', 'Rule 100 was'));
  expect(pieces.map(({ kind }) => kind)).toEqual(['folded', 'same', 'removed', 'added', 'same', 'folded']);
  expect(pieces[1].text).toMatch(/^Rule 97 /);
  expect(pieces[4].text).toMatch(/Rule 102 [^\n]*times\.\n$/);
});

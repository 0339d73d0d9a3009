import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { get_encoding } from 'tiktoken';
import { describe, expect, test } from 'vitest';
import { isSeam } from '../../src/tokens/seam';
import { loadTokenizer } from '../../src/tokens/vocabularies';

const awkward = [
  ..." \n\r\t\u0085\ufeff\u00a0/.=aZ19é\u0301ſ中😀'",
  "'S",
  "'ll",
  "'Re",
  'Hello',
  '\n\n',
  '\v\f\x1c\0',
  'HTTPServer',
  '<|endoftext|>',
  '   ',
  '\ud800',
];

describe.each(['o200k_base', 'cl100k_base'])('%s', (encoding) => {
  const plain = get_encoding(encoding);

  test('counts equal plain tiktoken’s', async () => {
    const tokenize = await loadTokenizer(encoding);
    const count = (text) => tokenize.total(text).tokens;
    const same = (text) => {
      const { length } = plain.encode_ordinary(text);
      const seam = [...text].findIndex((_, index) => isSeam(text, index));
      const apart = seam < 0 ? length : count(text.slice(0, seam)) + count(text.slice(seam));
      expect([count(text), tokenize.starts(text).length, apart]).toEqual([length, length, length]);
    };
    fc.assert(fc.property(fc.string({ unit: fc.constantFrom(...awkward), maxLength: 30, size: 'max' }), same), {
      seed: 1,
      numRuns: 3000,
    });
    same(readFileSync('node_modules/commander/lib/command.js', 'utf8'));
  });

  test('a long unbroken run is counted in pieces, and says so', async () => {
    const tokenize = await loadTokenizer(encoding);
    expect(tokenize.total('a'.repeat(1_000_000))).toMatchObject({ split: true });
    expect([tokenize.starts('one two'), tokenize.total('one two')]).toEqual([[0, 3], { tokens: 2, split: false }]);
  });
});

test('for Gemini, each digit and each line end is a token', async () => {
  expect((await loadTokenizer('gemini_from_o200k')).starts('in 2026;\n')).toEqual([0, 2, 3, 4, 5, 6, 7, 8]);
});

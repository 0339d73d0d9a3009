import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { get_encoding } from 'tiktoken';
import { describe, expect, test } from 'vitest';
import { loadTokenizer } from '../../src/tokens/tokenizer';

const awkward = [
  ..." \n\r\t\u0085\ufeff\u00a0/.=aZ19é\u0301ſ中😀'",
  "'S",
  "'ll",
  "'Re",
  'Hello',
  '<|endoftext|>',
  '   ',
  '\ud800',
];

describe.each(['o200k_base', 'cl100k_base'])('%s', (encoding) => {
  const plain = get_encoding(encoding);

  test('counts equal plain tiktoken’s', async () => {
    const tokenize = await loadTokenizer(encoding);
    const same = (text) => void expect(tokenize(text).starts).toHaveLength(plain.encode_ordinary(text).length);
    fc.assert(fc.property(fc.string({ unit: fc.constantFrom(...awkward), maxLength: 30, size: 'max' }), same), {
      seed: 1,
      numRuns: 3000,
    });
    same(readFileSync('node_modules/commander/lib/command.js', 'utf8'));
  });

  test('a long unbroken run is counted in pieces, and says so', async () => {
    const tokenize = await loadTokenizer(encoding);
    expect(tokenize('a'.repeat(1_000_000))).toMatchObject({ split: true });
    expect(tokenize('one two')).toEqual({ starts: [0, 3], split: false });
  });
});

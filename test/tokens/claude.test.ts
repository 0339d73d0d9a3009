import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { content, marker, rowsOf } from '../../src/inspection/billing/anthropic/segments';
import { sum } from '../../src/inspection/billing/bill';
import { isSeam } from '../../src/tokens/seam';
import { loadTokenizer } from '../../src/tokens/vocabularies';

const [older, newer] = await Promise.all([loadTokenizer('claude_3'), loadTokenizer('claude_4_7')]);

// The counts are ctok's, less its frame. After a space, a text is as it is at the start of a message.
test.each([
  ['plain words', 'hello, world', 3, 4],
  ['a capital', 'Tokenizers like NASA and iPhone', 7, 15],
  ['contractions', "it's, we'll, x'llo and ('s)", 14, 16],
  ['quotes', "“Don’t,” she said 'twice'", 10, 14],
  ['spaces around symbols', 'a + b  +  c ->d', 9, 10],
  ['indentation', 'if (x) {\r\n\t\treturn 12345;\r\n}', 14, 14],
  ['controls and odd spaces', 'a\u0007b\u00a0c\u0000d\ue000e', 3, 4],
  ['composed accents', 'cafe\u0301 caf\u00e9', 2, 2],
  ['Greek, Turkish and German capitals', 'ΟΔΟΣ İstanbul GROẞE', 14, 20],
  ['Chinese, Japanese and Korean', '你好，世界。 コーヒー 한국어 1', 19, 19],
  ['Hindi and Thai', '\u0928\u092e\u0938\u094d\u0924\u0947 \u0967\u0968 \u0e01\u0e4d\u0e32', 12, 12],
  ['emoji', '👩‍🔬 ✅ ⚖️ ok', 20, 21],
  ['half a surrogate pair', 'a\ud83db', 3, 3],
  ['the markers’ own code points', '\ufdd0a\ufdd1 \u0001b\u0002', 10, 10],
])('%s', (_, text, ...counts) => {
  const afterWord = ({ total }) => total(`a ${text}`).tokens - total('a').tokens;
  expect([older, newer].map(afterWord)).toEqual(counts);
});

test('a token is shown with the space that it implies, in the text as it was written', () => {
  const text = 'The cafe\u0301\r\nis open';
  const starts = older.starts(text);
  const tokens = starts.map((start, index) => text.slice(start, starts[index + 1]));
  expect(tokens).toEqual(['The', ' cafe\u0301\r', '\n', 'is', ' open']);
});

const awkward = [..." \n\r\t\0\x1b\u00a0.:=(aZ19é\u0301中。😀'’", "'s", 'll', 'Hello', 'NASA', '\n\n', '   ', '\ud800'];
const texts = fc.string({ unit: fc.constantFrom(...awkward), maxLength: 20, size: 'max' });

describe.each([
  ['older', older],
  ['newer', newer],
])('the %s vocabulary', (_, { total, starts }) => {
  const count = (text) => total(text).tokens;

  test('each token starts inside the text and in order, and the two sides of a seam add up', () => {
    const property = fc.property(texts, (text) => {
      const found = starts(text);
      expect(found).toHaveLength(count(text));
      expect(found.every((start, index) => start >= (found[index - 1] ?? 0) && start < text.length)).toBe(true);
      for (let index = 1; index < text.length; index++)
        if (isSeam(text, index)) expect(count(text.slice(0, index)) + count(text.slice(index))).toBe(count(text));
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  test('parts and markers add up to the count of the text that they make together', () => {
    const property = fc.property(fc.array(fc.tuple(texts, fc.boolean()), { maxLength: 6 }), (pieces) => {
      const segments = pieces.map(([text, isMarker]) => (isMarker ? marker('calls', text) : content({ text })));
      const { charges, framing } = rowsOf(segments, count);
      const ofParts = sum(charges, ({ text, savedAtJoin = 0 }) => count(text) - savedAtJoin);
      const ofMarkers = sum(Object.values(framing), (tokens) => tokens);
      expect(ofParts + ofMarkers).toBe(count(pieces.map(([text]) => text).join('')));
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

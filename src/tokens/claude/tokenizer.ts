/**
 * Counts text as Claude does. Anthropic publishes no vocabulary: the lists of pieces in data/ are those that Sander
 * Land reconstructed for ctok. They reproduce counts. Where two coverings are equally short, nobody knows Claude's.
 */
import { byPiece, remembered } from '../remembered';
import type { Tokenizer } from '../tokenizer';
import { eachFragment, spelling } from './fragments';
import { isMarker, markers } from './markers';
import { indexesInOriginal, normalised } from './normalise';
import { Pieces } from './pieces';

interface Vocabulary {
  readonly straightensQuotes: boolean;
  /** Between any two is a carriage return, which no piece holds. One string loads faster than a list. */
  readonly pieces: string;
  readonly bytePrefixes: readonly string[];
}

/** A longer one, such as a sentence of Chinese, seldom comes again. */
const longestRememberedFragment = 80;

function byFragment<T>(compute: (fragment: string) => T): (fragment: string) => T {
  const lookUp = byPiece(compute);
  return (fragment) => (fragment.length > longestRememberedFragment ? compute(fragment) : lookUp(fragment));
}

export function claudeTokenizer({ straightensQuotes, pieces: joined, bytePrefixes }: Vocabulary): Tokenizer {
  const pieces = new Pieces(joined.split('\r'), bytePrefixes);
  const marksAllCapitals = joined.includes(markers.allCapitals);

  /** Where a fragment's tokens begin among its own characters. A token of markers alone has none of them. */
  function findOffsets(fragment: string): number[] {
    const spelt = spelling(fragment, marksAllCapitals);
    let opening = 0;
    while (isMarker(spelt.charCodeAt(opening))) opening++;
    const starts = pieces.cover(spelt);
    return starts.map((start, index) => {
      const own = spelt[start] === markers.wordEnd ? (starts[index - 1] ?? 0) : start;
      return Math.max(0, own - opening);
    });
  }
  const offsetsOf = byFragment(findOffsets);
  const countOf = byFragment((fragment) => pieces.cover(spelling(fragment, marksAllCapitals)).length);

  return {
    total: remembered((text) => {
      let tokens = 0;
      eachFragment(normalised(text, straightensQuotes), (fragment) => (tokens += countOf(fragment)));
      return { tokens, split: false };
    }),
    starts(text) {
      const starts: number[] = [];
      eachFragment(normalised(text, straightensQuotes), (fragment, index, followsImpliedSpace) => {
        for (const offset of offsetsOf(fragment))
          starts.push(offset === 0 && followsImpliedSpace ? index - 1 : index + offset);
      });
      return indexesInOriginal(text, starts);
    },
  };
}

/**
 * Each round repeats nearly all the texts of the one before, so what is worked out from a text is kept by that text.
 * Texts that have not been asked for during two generations of this size are forgotten.
 */
const generationCharacters = 24_000_000;

interface Kept {
  readonly text: string;
}

let fresh = new Map<string, Kept>();
let old = new Map<string, Kept>();
let characters = 0;

/** A Map reads every character of a key to hash it. Guessing from a few, and then comparing, is many times faster. */
const guesses = new Map<number, Kept>();

function sampleOf(text: string): number {
  const step = (text.length >> 4) + 1;
  let sample = text.length;
  for (let at = text.length - 1; at >= 0; at -= step) sample = (sample * 31 + text.charCodeAt(at)) & 0xffffff;
  return sample;
}

/** The same object for the same text, fit to be the key of a WeakMap. */
export function kept(text: string): Kept {
  const sample = sampleOf(text);
  const guess = guesses.get(sample);
  if (guess?.text === text) return guess;
  const found = fresh.get(text) ?? admitted(text);
  guesses.set(sample, found);
  return found;
}

function admitted(text: string): Kept {
  // A slice would keep the whole body that it was cut from.
  const found = old.get(text) ?? { text: structuredClone(text) };
  characters += text.length + 100;
  if (characters > generationCharacters) {
    old = fresh;
    fresh = new Map<string, Kept>();
    characters = 0;
    guesses.clear();
  }
  fresh.set(found.text, found);
  return found;
}

export function remembered<T>(compute: (text: string) => T): (text: string) => T {
  const values = new WeakMap<Kept, T>();
  return (text) => {
    const key = kept(text);
    if (!values.has(key)) values.set(key, compute(key.text));
    return values.get(key) as T;
  };
}

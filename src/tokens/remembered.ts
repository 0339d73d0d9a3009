/**
 * Each round repeats nearly all the texts of the one before, so what is worked out from a text is kept by that text.
 * Texts that have not been asked for during two generations of this size are forgotten.
 */
const generationCharacters = 24_000_000;

interface Kept {
  readonly text: string;
}

let [fresh, old, characters] = [new Map<string, Kept>(), new Map<string, Kept>(), 0];

/** The same object for the same text, fit to be the key of a WeakMap. */
export function kept(text: string): Kept {
  let found = fresh.get(text);
  if (found) return found;
  // A slice would keep the whole body that it was cut from.
  found = old.get(text) ?? { text: structuredClone(text) };
  if ((characters += text.length + 100) > generationCharacters)
    [old, fresh, characters] = [fresh, new Map<string, Kept>(), 0];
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

/** A vector is kept as one byte a number, a quarter of the size, which moves a cosine by less than 0.01. */
export interface Vector {
  readonly values: Int8Array;
  readonly length: number;
}

export function vectorOf(numbers: readonly number[] | Float32Array): Vector {
  const largest = Math.max(...Array.from(numbers, Math.abs)) || 1;
  const values = Int8Array.from(numbers, (number) => Math.round((127 * number) / largest));
  return { values, length: Math.sqrt(dot(values, values)) || 1 };
}

export const cosine = (a: Vector, b: Vector): number => dot(a.values, b.values) / (a.length * b.length);

function dot(a: Int8Array, b: Int8Array): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += (a[index] ?? 0) * (b[index] ?? 0);
  return sum;
}

/** One piece of a passage. Its `key`, a hash of its text, lets it keep its vector when the rest of the file changes. */
export interface Embedded {
  readonly key: number;
  readonly passage: number;
  readonly vector: Vector;
}

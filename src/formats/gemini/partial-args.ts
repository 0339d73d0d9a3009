/** Vertex can stream a call's arguments, as values at JSON paths such as `$.stops[0].city`. */
import { listOf, objectOf, textOf } from '../json';

export type Arguments = Record<string | number, unknown>;

const segmentsOf = (jsonPath: string) =>
  Array.from(
    jsonPath.matchAll(/\.([^.[]+)|\['([^']*)'\]|\[(\d{1,5})\]/g),
    ([, name, quoted, index]) => name ?? quoted ?? Number(index),
  );

/** Adds the pieces to `args`. A string may come in several pieces. */
export function addPartialArgs(args: Arguments, pieces: unknown): void {
  for (const { jsonPath, stringValue, numberValue, boolValue } of listOf(pieces).map(objectOf)) {
    const path = segmentsOf(textOf(jsonPath));
    if (path.includes('__proto__')) continue;
    let holder = args;
    for (const [depth, segment] of path.entries()) {
      const old = Object.hasOwn(holder, segment) ? holder[segment] : undefined;
      const next = path[depth + 1];
      if (next === undefined) {
        holder[segment] =
          typeof stringValue === 'string' ? textOf(old) + stringValue : (numberValue ?? boolValue ?? old ?? null);
        break;
      }
      if (!old || typeof old !== 'object') holder[segment] = typeof next === 'number' ? [] : {};
      holder = holder[segment] as Arguments;
    }
  }
}

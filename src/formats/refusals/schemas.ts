import { isObject, listOf, objectOf, type JsonObject } from '../json';

export interface Subschema {
  readonly schema: JsonObject;
  /** Where it lies, in words for a message. */
  readonly place: string;
}

/** A JSON schema and every schema within it. */
export function* subschemas(schema: unknown, names: readonly string[] = []): Generator<Subschema> {
  if (!isObject(schema)) return;
  yield { schema, place: names.length ? `“${names.join('.')}”` : 'the root' };
  for (const field of ['properties', '$defs', 'definitions'])
    for (const [name, inner] of Object.entries(objectOf(schema[field]))) yield* subschemas(inner, [...names, name]);
  const alternatives = ['anyOf', 'oneOf', 'allOf'].flatMap((field) => listOf(schema[field]));
  for (const inner of [schema.items, schema.additionalProperties, ...alternatives]) yield* subschemas(inner, names);
}

/** Gemini writes types in capitals too. */
const hasType = ({ type }: JsonObject, name: string): boolean =>
  [type].flat().some((each) => typeof each === 'string' && each.toLowerCase() === name);

/** The first problem that `problemOf` finds in a schema or within it. */
export function firstProblem(
  root: unknown,
  problemOf: (subschema: Subschema) => string | undefined,
): string | undefined {
  for (const subschema of subschemas(root)) {
    const problem = problemOf(subschema);
    if (problem) return problem;
  }
  return undefined;
}

export const arrayWithoutItems = ({ schema, place }: Subschema): string | undefined =>
  hasType(schema, 'array') && !('items' in schema) ? `the array at ${place} needs “items”` : undefined;

export const openObject = ({ schema, place }: Subschema): string | undefined =>
  hasType(schema, 'object') && schema.additionalProperties !== false
    ? `in a strict schema, the object at ${place} needs “additionalProperties”: false`
    : undefined;

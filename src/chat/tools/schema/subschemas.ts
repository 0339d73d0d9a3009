/** Walks a JSON Schema by its keywords, so that a default value or an input named `type` is never taken for a schema. */
import { unescape } from 'node:querystring';
import { isObject, type JsonObject } from '../../../formats/json';

/** Each holds a schema, or a list of them. */
const schemaKeywords = new Set([
  ...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames', 'contentSchema'],
  ...['anyOf', 'oneOf', 'allOf', 'not', 'if', 'then', 'else'],
]);

/** Each holds schemas by name. */
const mapKeywords = new Set([
  ...['properties', 'patternProperties', 'dependentSchemas', 'dependencies'],
  ...['$defs', 'definitions'],
]);

export const mapValues = (object: JsonObject, change: (value: unknown, key: string) => unknown): JsonObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** A copy in which `change` has had the schema and each one within it, the innermost first. Keys keep their order. */
export function mapSchemas(schema: JsonObject, change: (schema: JsonObject) => JsonObject): JsonObject {
  const within = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(within);
    return isObject(value) ? mapSchemas(value, change) : value;
  };
  return change(
    mapValues(schema, (value, keyword) => {
      if (schemaKeywords.has(keyword)) return within(value);
      return mapKeywords.has(keyword) && isObject(value) ? mapValues(value, within) : value;
    }),
  );
}

export function allSchemas(root: JsonObject): JsonObject[] {
  const found: JsonObject[] = [];
  mapSchemas(root, (schema) => {
    found.push(schema);
    return schema;
  });
  return found;
}

/** The keys that a `$ref` follows from the root. One that leads anywhere else has none. */
export function stepsOf(reference: unknown): string[] | undefined {
  if (typeof reference !== 'string' || !reference.startsWith('#/')) return undefined;
  return reference
    .split('/')
    .slice(1)
    .map((step) => unescape(step).replaceAll('~1', '/').replaceAll('~0', '~'));
}

export const referenceTo = (steps: readonly string[]): string =>
  ['#', ...steps.map((step) => encodeURI(step.replaceAll('~', '~0').replaceAll('/', '~1')))].join('/');

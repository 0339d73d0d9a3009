/** Anthropic refuses a whole request for one input with a name such as `ids[]`. */
import { isObject, listOf, objectOf, type JsonObject } from '../../../formats/json';
import { digestOf } from '../../../request/request';
import { allSchemas, mapSchemas, mapValues, referenceTo, stepsOf } from './subschemas';

export type Renames = ReadonlyMap<string, string>;

/**
 * The new name of each input that needs one, at any depth. Its digest keeps it apart from every other key, also from
 * those of a free-form value, so a call's arguments can be mapped back without the schema.
 */
export function renamesFor(schema: JsonObject): Renames {
  const names = new Set(allSchemas(schema).flatMap(({ properties }) => Object.keys(objectOf(properties))));
  const renames = new Map<string, string>();
  for (const name of [...names].filter((each) => !/^[\w.-]{1,64}$/.test(each))) {
    let renamed = name;
    while (names.has(renamed))
      renamed = `${name.replace(/[^\w.-]/g, '_').slice(0, 57)}_${digestOf(renamed).slice(0, 6)}`;
    names.add(renamed);
    renames.set(name, renamed);
  }
  return renames;
}

export function withRenamedInputs(root: JsonObject, renames: Renames): JsonObject {
  const renamed = (name: string) => renames.get(name) ?? name;
  const inList = (names: unknown) =>
    Array.isArray(names) ? listOf(names).map((name) => (typeof name === 'string' ? renamed(name) : name)) : names;
  const inKeys = (object: JsonObject) =>
    Object.fromEntries(Object.entries(object).map(([name, value]) => [renamed(name), value]));
  // The old name may be all that tells the model `from<` from `from>`.
  const titled = (schema: unknown, name: string) =>
    renames.has(name) && isObject(schema) ? { title: name, ...schema } : schema;
  const inReference = (reference: unknown) => {
    const steps = stepsOf(reference) ?? [];
    const now = steps.map((step, index) => (steps[index - 1] === 'properties' ? renamed(step) : step));
    return now.some((step, index) => step !== steps[index]) ? referenceTo(now) : reference;
  };
  return mapSchemas(root, (schema) =>
    mapValues(schema, (value, keyword) => {
      switch (keyword) {
        case 'properties':
          return inKeys(mapValues(objectOf(value), titled));
        case 'required':
          return inList(value);
        case 'dependencies':
        case 'dependentRequired':
        case 'dependentSchemas':
          return inKeys(mapValues(objectOf(value), inList));
        case 'const':
        case 'default':
        case 'enum':
        case 'examples':
          return withRenamedKeys(value, renames);
        case '$ref':
          return inReference(value);
        default:
          return value;
      }
    }),
  );
}

/** In a JSON value, at any depth. */
export function withRenamedKeys(value: unknown, renames: Renames): unknown {
  if (Array.isArray(value)) return value.map((each) => withRenamedKeys(each, renames));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [renames.get(key) ?? key, withRenamedKeys(each, renames)]),
  );
}
